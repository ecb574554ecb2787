/* Drops each flag: from all steps at once, and then what remains from one step at a time. */
#include "passes/kit/steps.h"
#include "passes/pass.h"

static void propose_everywhere(const PassInput *input, Proposals *out) {
    ArgumentList arguments = steps_arguments(&input->program->recipe);
    array_each (item, &arguments) {
        const Argument *flag = *item;
        /* -rdc and -dlto are left to the device-links pass. */
        if (!argument_is_input(flag) && flag->role != ARGUMENT_RELOCATABLE) {
            proposals_begin(out);
            proposals_remove_argument(out, NULL, flag);
            proposals_condition(out, "without `%s`", argument_spelling(&out->arena, flag));
        }
    }
    array_free(&arguments);
}

static void propose_by_step(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    array_each (step, &recipe->steps) {
        array_each (flag, &step->arguments) {
            if (!argument_is_input(flag) && steps_having(recipe, flag) > 1) {
                proposals_begin(out);
                proposals_remove_argument(out, step->output, flag);
            }
        }
    }
}

const Pass pass_flags = {.name = "flags", .style = PASS_COMBINE, .propose = propose_everywhere};
const Pass pass_step_flags = {.name = "step-flags", .style = PASS_COMBINE, .propose = propose_by_step};
