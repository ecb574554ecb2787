/* Gives a unit that is compiled with `-x cu` the extension that says so. */
#include "base/path.h"
#include "passes/kit/steps.h"
#include "passes/present/relocate.h"

static void propose_renaming(const Program *program, const Step *step, const char *path, Proposals *out) {
    Map paths = {0};
    map_put(&paths, step_unit(step), (void *)path);
    relocate(program, &paths, out);
    Recipe *recipe = *array_last(&out->recipes);
    step_drop_all(recipe_step(recipe, step->output), "-x", "cu");
    map_free(&paths, NULL);
}

static void propose(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    array_each (step, &program->recipe.steps) {
        const char *unit = step_unit(step);
        const Source *source = unit ? program_source(program, unit) : NULL;
        if (!source || step->compiler || !step_is_cuda(step) || string_ends(unit, ".cu") ||
            steps_reading(&program->recipe, unit) > 1 || !relocate_can_move(program, source)) {
            continue;
        }
        int stem = (int)(strlen(unit) - strlen(path_extension(unit)));
        const char *path = arena_format(&out->arena, "%.*s.cu", stem, unit);
        if (!program_source(program, path)) {
            propose_renaming(program, step, path, out);
        }
    }
}

const Pass pass_cuda_names = {.name = "cuda-names",
                              .style = PASS_CHOOSE,
                              .preserves = PRESERVES_MEANING,
                              .may_grow = true,
                              .propose = propose};
