/* Removes the files that only the running program could read, and lines from those that it needs. */
#include "passes/pass.h"
#include "passes/steps.h"

/* A longer file is cut in this many blocks of lines, so that one whose every line matters costs little. */
enum { MOST_BLOCKS = 32 };

static bool is_read_at_run_time(const Program *program, const Source *source) {
    return source->kind != SOURCE_CODE && source->kind != SOURCE_LIBRARY &&
           steps_reading(&program->recipe, source->path) == 0;
}

static void propose_removals(const Program *program, bool mentioned_too, Proposals *out) {
    array_each (source, &program->sources) {
        if (is_read_at_run_time(program, *source) &&
            (mentioned_too || !file_is_mentioned(program, (*source)->path))) {
            proposals_begin(out);
            proposals_remove_file(out, (*source)->path);
        }
    }
}

static void propose_unnamed(const PassInput *input, Proposals *out) {
    propose_removals(input->program, false, out);
}

static void propose_all(const PassInput *input, Proposals *out) {
    propose_removals(input->program, true, out);
}

static void propose_blocks(const Source *source, Proposals *out) {
    uint32_t lines = source_line_count(source), block = (lines + MOST_BLOCKS - 1) / MOST_BLOCKS;
    for (uint32_t first = 1; first <= lines; first += block) {
        uint32_t last = first + block - 1 < lines ? first + block - 1 : lines;
        proposals_begin(out);
        proposals_delete(out, source,
                         (Span){source_line(source, first).start, source_line(source, last).end});
    }
}

static void propose_lines(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    /* A kernel that is fed half its input has a new bug; and without a run, the files are a test script's. */
    if (input->failure->guard != GUARD_NONE || !program->recipe.run) {
        return;
    }
    array_each (item, &program->sources) {
        const Source *source = *item;
        if (source->kind == SOURCE_DATA && source->text && strlen(source->text) == source->size &&
            is_read_at_run_time(program, source)) {
            propose_blocks(source, out);
        }
    }
}

const Pass pass_unnamed_files = {.name = "unnamed-files", .style = PASS_COMBINE, .propose = propose_unnamed};
const Pass pass_data_files = {.name = "data-files", .style = PASS_COMBINE, .propose = propose_all};
const Pass pass_data_lines = {.name = "data-lines", .style = PASS_COMBINE, .propose = propose_lines};
