/* Flattens libraries: whoever links one gets its objects instead, in the same place and order. */
#include "base/path.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"

/* What a step needs in order to link the library's objects itself. */
static bool is_passed_on(const Argument *argument, const Step *reader) {
    switch (argument->role) {
    case ARGUMENT_LIBRARY_FOLDER:
    case ARGUMENT_LIBRARY:
    case ARGUMENT_RELOCATABLE:
        return true;
    case ARGUMENT_ARCHITECTURE:
        return step_count_role(reader, ARGUMENT_ARCHITECTURE) == 0;
    default:
        return argument_is_input(argument);
    }
}

static void flatten_into(Step *reader, const Step *library) {
    size_t at = 0;
    while (!string_equal(reader->arguments.items[at].reads, library->output)) {
        at++;
    }
    array_each (argument, &library->arguments) {
        if (is_passed_on(argument, reader) && !step_has(reader, argument)) {
            array_insert(&reader->arguments, at, argument_copy(argument));
            at++;
        }
    }
    if (library->kind == STEP_SHARED) {
        step_drop_all(reader, "-nodlink", "");
    }
}

static void flatten(Recipe *recipe, const char *output) {
    const Step *library = recipe_step(recipe, output);
    array_each (step, &recipe->steps) {
        if (library && step_reads(step, output)) {
            flatten_into(step, library);
        }
    }
    recipe_remove_step(recipe, output);
}

/* Last first, so that a library which several others link ends up in the executable once. */
static void propose_all(const Recipe *base, bool shared_too, Proposals *out) {
    proposals_begin(out);
    Recipe *recipe = proposals_change_recipe(out, base);
    for (size_t index = base->steps.count; index-- > 0;) {
        const Step *step = &base->steps.items[index];
        if (step_is_linked_library(base, step) && (shared_too || step->kind == STEP_ARCHIVE)) {
            flatten(recipe, step->output);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *base = &input->program->recipe;
    size_t archives = 0, shared = 0;
    array_each (step, &base->steps) {
        if (step_is_linked_library(base, step)) {
            ++*(step->kind == STEP_ARCHIVE ? &archives : &shared);
        }
    }
    if (shared > 0 && archives + shared > 1) {
        propose_all(base, true, out);
    }
    if (archives > 1) {
        propose_all(base, false, out);
    }
    array_each (step, &base->steps) {
        if (step_is_linked_library(base, step)) {
            proposals_begin(out);
            proposals_condition(out, "if the objects of %s are linked directly", path_name(step->output));
            flatten(proposals_change_recipe(out, base), step->output);
        }
    }
}

const Pass pass_libraries = {.name = "libraries", .style = PASS_CHOOSE, .propose = propose};
