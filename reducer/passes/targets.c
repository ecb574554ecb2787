/* Gives each GPU target the plainest spelling that still fails: -arch=sm_90 before a -gencode of one image,
 * and that before a -gencode of several. */
#include "base/pattern.h"
#include "passes/pass.h"
#include "passes/steps.h"

static bool stands_alone(const Recipe *recipe, const Argument *target) {
    array_each (step, &recipe->steps) {
        if (step_has(step, target) && step_count_role(step, ARGUMENT_ARCHITECTURE) > 1) {
            return false;
        }
    }
    return true;
}

static void propose_spelling(const Recipe *base, const Argument *old, const char *option, const char *value,
                             Proposals *out) {
    Argument plain = argument_new(ARGUMENT_ARCHITECTURE, option, value, !string_ends(option, "="), NULL);
    if (!argument_equal(&plain, old)) {
        proposals_begin(out);
        proposals_condition(out, "with `%s` for `%s`", argument_spelling(&out->arena, &plain),
                            argument_spelling(&out->arena, old));
        Recipe *recipe = proposals_change_recipe(out, base);
        array_each (step, &recipe->steps) {
            array_each (argument, &step->arguments) {
                if (argument_equal(argument, old)) {
                    argument_free(argument);
                    *argument = argument_copy(&plain);
                }
            }
        }
    }
    argument_free(&plain);
}

static void propose_for_gencode(const Recipe *recipe, const Argument *target, Proposals *out) {
    Strings parts = {0};
    if (pattern_search("^arch=(\\w+),code=(.+)$", target->value, &parts)) {
        Strings images = strings_split(parts.items[2], "[],\\\"'");
        if (images.count > 0 && stands_alone(recipe, target)) {
            /* -arch=sm_90 gives both machine code and PTX; -arch=compute_90 only PTX. */
            const char *image = images.items[0];
            array_each (other, &images) {
                image = string_starts(*other, "sm_") ? *other : image;
            }
            propose_spelling(recipe, target, "-arch=", image, out);
        }
        array_each (image, &images) {
            const char *value = arena_format(&out->arena, "arch=%s,code=%s", parts.items[1], *image);
            propose_spelling(recipe, target, "-gencode", value, out);
        }
        strings_free(&images);
    }
    strings_free(&parts);
}

static void propose(const PassInput *input, Proposals *out) {
    static const char *const vague[] = {"native", "all", "all-major", NULL};
    const Recipe *recipe = &input->program->recipe;
    const char *gpu = input->machine->gpu.architecture;
    ArgumentList arguments = steps_arguments(recipe);
    array_each (item, &arguments) {
        const Argument *target = *item;
        if (string_equal(target->option, "-gencode")) {
            propose_for_gencode(recipe, target, out);
        } else if (gpu && string_equal(target->option, "-arch=") && string_among(target->value, vague)) {
            propose_spelling(recipe, target, "-arch=", gpu, out);
        }
    }
    array_free(&arguments);
}

const Pass pass_targets = {.name = "targets", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
