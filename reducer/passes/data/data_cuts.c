#include "passes/data/data_cuts.h"

#include "passes/kit/steps.h"

enum { BINARY_BLOCKS = 16 };

Hash data_premise(const Program *program) {
    uint64_t halvings = 1;
    for (size_t tokens = program_size(program).tokens; tokens; tokens /= 2) {
        halvings++;
    }
    return hash_add_number((Hash){0}, halvings);
}

void data_begin(Hash premise, const char *name, Proposals *out) {
    proposals_begin(out);
    proposals_subject(out, "%s", name);
    proposals_premise(out, premise);
}

void data_visit_files(const PassInput *input, Proposals *out,
                      void (*visit)(const PassInput *input, const Source *file, Hash premise,
                                    Proposals *out)) {
    Hash premise = data_premise(input->program);
    array_each (source, &input->program->sources) {
        if ((*source)->kind == SOURCE_DATA && !steps_reading(&input->program->recipe, (*source)->path) &&
            !private_stays_whole(*source, input->failure)) {
            visit(input, *source, hash_add_string(premise, (*source)->path), out);
        }
    }
}

Spans data_blocks(const Source *file) {
    enum { ALIGNMENT = 8 }; /* so that what follows a cut is still the same numbers */
    uint32_t size = (uint32_t)file->size, block = (size / BINARY_BLOCKS / ALIGNMENT + 1) * ALIGNMENT;
    Spans blocks = {0};
    for (uint32_t start = 0; start < size; start += block) {
        array_push(&blocks, {start, start + block < size ? start + block : size});
    }
    return blocks;
}
