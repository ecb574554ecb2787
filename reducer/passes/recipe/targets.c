/* Spells a step's one GPU target as -arch, and names the GPU where the flag leaves that open. */
#include "passes/kit/steps.h"
#include "passes/pass.h"

static bool stands_alone(const Recipe *recipe, const Argument *target) {
    array_each (step, &recipe->steps) {
        if (step_has(step, target) && step_count_role(step, ARGUMENT_ARCHITECTURE) > 1) {
            return false;
        }
    }
    return true;
}

/* NULL if there is no plainer one. -arch=sm_90 adds PTX to the machine code, which may well be the fix. */
static const char *plain_architecture(const Argument *target, const char *gpu) {
    static const char *const vague[] = {"native", "all", "all-major", NULL};
    const char *code = strstr(target->value, ",code=");
    if (string_equal(target->option, "-gencode") && code) {
        return code + strlen(",code=");
    }
    return string_equal(target->option, "-arch=") && string_among(target->value, vague) ? gpu : NULL;
}

static void propose_architecture(const Recipe *base, const Argument *old, const char *architecture,
                                 Proposals *out) {
    proposals_begin(out);
    proposals_condition(out, "with `-arch=%s` in place of `%s`", architecture,
                        argument_spelling(&out->arena, old));
    Recipe *recipe = proposals_change_recipe(out, base);
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            if (argument_equal(argument, old)) {
                argument_free(argument);
                *argument = argument_new(ARGUMENT_ARCHITECTURE, "-arch=", architecture, false, NULL);
            }
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    ArgumentList arguments = steps_arguments(recipe);
    array_each (target, &arguments) {
        const char *architecture = plain_architecture(*target, input->machine->gpu.architecture);
        if (architecture && stands_alone(recipe, *target)) {
            propose_architecture(recipe, *target, architecture, out);
        }
    }
    array_free(&arguments);
}

const Pass pass_targets = {.name = "targets", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
