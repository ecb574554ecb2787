/* Removes files of code that nothing is seen to include. Under a recipe those are the hidden ones; where a
 * test script owns the build, nothing says what is read. */
#include "passes/kit/units.h"
#include "passes/kit/visit.h"

static void propose_hidden(const Program *program, Proposals *out) {
    Sources hidden = includes_hidden(program);
    array_each (source, &hidden) {
        proposals_begin(out);
        proposals_remove_file(out, (*source)->path);
    }
    array_free(&hidden);
}

static void propose(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    propose_hidden(program, out);
    if (program->recipe.steps.count > 0 || program->sources.count < 2) {
        return;
    }
    Map included = {0};
    array_each (source, &program->sources) {
        for (size_t i = 0; visit_is_code(*source) && i < includes_of(*source)->count; i++) {
            const Source *header = includes_resolve(program, NULL, *source, &includes_of(*source)->items[i]);
            map_put(&included, header ? header->path : "", NULL);
        }
    }
    array_each (source, &program->sources) {
        if (visit_is_code(*source) && !map_has(&included, (*source)->path)) {
            proposals_begin(out);
            proposals_remove_file(out, (*source)->path);
        }
    }
    map_free(&included, NULL);
}

const Pass pass_loose_files = {.name = "loose-files", .propose = propose};
