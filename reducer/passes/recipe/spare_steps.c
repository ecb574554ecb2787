/* Removes what is built or linked for nothing. */
#include "base/map.h"
#include "base/path.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"

/* With the steps that only it, directly or not, has a use for. */
static void remove_with_feeders(const Recipe *recipe, const Step *removed, Proposals *out) {
    Map feeding = {0}, needed = {0};
    map_put(&feeding, removed->output, NULL);
    for (size_t index = recipe->steps.count; index-- > 0;) {
        const Step *step = &recipe->steps.items[index];
        bool goes = map_has(&feeding, step->output) && !map_has(&needed, step->output);
        if (goes) {
            proposals_remove_step(out, step->output);
        }
        array_each (argument, &step->arguments) {
            if (argument->reads) {
                map_put(goes ? &feeding : &needed, argument->reads, NULL);
            }
        }
    }
    map_free(&feeding, NULL);
    map_free(&needed, NULL);
}

/* Without a run, the build is what fails, and every step may be the one. */
static bool is_leftover(const Program *program, const Step *step) {
    return program->recipe.run &&
           (step->kind == STEP_COMPILE || step->kind == STEP_ARCHIVE || step->kind == STEP_DEVICE_LINK);
}

static bool is_what_fails(const PassInput *input, const Step *step) {
    const Recipe *recipe = &input->program->recipe;
    return recipe->run ? step->kind == STEP_LINK && steps_count_kind(recipe, STEP_LINK) == 1
                       : string_equal(step->output, input->failure->step);
}

static void propose_unread(const PassInput *input, bool leftovers, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    array_each (step, &recipe->steps) {
        if (is_leftover(input->program, step) == leftovers && steps_reading(recipe, step->output) == 0 &&
            !is_what_fails(input, step)) {
            proposals_begin(out);
            remove_with_feeders(recipe, step, out);
        }
    }
}

/* Objects and archives that nothing links any more. */
static void propose_leftovers(const PassInput *input, Proposals *out) {
    propose_unread(input, true, out);
}

/* What only the running program can ask for: other executables, plugins, PTX and cubins. */
static void propose_products(const PassInput *input, Proposals *out) {
    propose_unread(input, false, out);
}

static size_t count_inputs(const Step *step) {
    size_t count = 0;
    array_each (argument, &step->arguments) {
        count += argument_is_input(argument);
    }
    return count;
}

/* An object that is linked only once is not offered: it goes with its unit. */
static void propose_inputs(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    array_each (step, &recipe->steps) {
        if (step_unit(step) || count_inputs(step) < 2) {
            continue;
        }
        array_each (argument, &step->arguments) {
            const Step *maker = argument->reads ? recipe_step(recipe, argument->reads) : NULL;
            bool lone_object =
                maker && maker->kind == STEP_COMPILE && steps_reading(recipe, maker->output) == 1;
            if (argument_is_input(argument) && !lone_object) {
                const char *path = argument->reads ? argument->reads : argument->value;
                proposals_begin(out);
                proposals_remove_argument(out, step->output, argument);
                proposals_condition(out, "if %s is not linked into %s", path_name(path),
                                    path_name(step->output));
            }
        }
    }
}

const Pass pass_leftover_steps = {
    .name = "leftover-steps", .style = PASS_TIDY, .prunes = true, .propose = propose_leftovers};
const Pass pass_spare_steps = {.name = "spare-steps", .style = PASS_COMBINE, .propose = propose_products};
const Pass pass_link_inputs = {.name = "link-inputs", .style = PASS_COMBINE, .propose = propose_inputs};
