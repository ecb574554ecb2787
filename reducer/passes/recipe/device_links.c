/* Removes separate compilation of device code, or failing that the steps that only spell it out. */
#include "passes/kit/steps.h"
#include "passes/pass.h"

static bool any_step_has(const Recipe *recipe, const char *option) {
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            if (string_equal(argument->option, option)) {
                return true;
            }
        }
    }
    return false;
}

static void drop_link_time_optimization(Recipe *recipe) {
    array_each (step, &recipe->steps) {
        step_drop_all(step, "-dlto", "");
        step_drop_all(step, "-lto", "");
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_ARCHITECTURE) {
                string_set(&argument->value, string_replace(argument->value, "lto_", "sm_"));
            }
        }
    }
}

static void drop_relocatable_code(Recipe *recipe, const Recipe *base) {
    drop_link_time_optimization(recipe);
    array_each (step, &recipe->steps) {
        step_drop_all(step, "-rdc=", "");
        step_drop_all(step, "-nodlink", "");
    }
    array_each (step, &base->steps) {
        if (step->kind == STEP_DEVICE_LINK) {
            recipe_remove_step(recipe, step->output);
        }
    }
}

static void propose_whole_program(const PassInput *input, Proposals *out) {
    const Recipe *base = &input->program->recipe;
    if (any_step_has(base, "-rdc=")) {
        proposals_begin(out);
        proposals_condition(out, "without `-rdc=true`");
        drop_relocatable_code(proposals_change_recipe(out, base), base);
    }
    if (any_step_has(base, "-dlto") || any_step_has(base, "-lto")) {
        proposals_begin(out);
        proposals_condition(out, "without `-dlto`");
        drop_link_time_optimization(proposals_change_recipe(out, base));
    }
}

/* nvcc device-links by itself whenever it links, if it is told the target. */
static bool fold_into_link(Recipe *recipe, const Step *device_link) {
    bool folded = false;
    array_each (step, &recipe->steps) {
        if (step_links(step) && step_reads(step, device_link->output)) {
            step_drop_all(step, "-nodlink", "");
            step_adopt_role(step, device_link, ARGUMENT_RELOCATABLE);
            if (step_count_role(step, ARGUMENT_ARCHITECTURE) == 0) {
                step_adopt_role(step, device_link, ARGUMENT_ARCHITECTURE);
            }
            folded = true;
        }
    }
    recipe_remove_step(recipe, device_link->output);
    return folded;
}

static void propose_folded(const PassInput *input, Proposals *out) {
    const Recipe *base = &input->program->recipe;
    array_each (step, &base->steps) {
        if (step->kind == STEP_DEVICE_LINK) {
            proposals_begin(out);
            proposals_condition(out, "without the separate `-dlink` step for %s", step->output);
            if (!fold_into_link(proposals_change_recipe(out, base), step)) {
                proposals_abandon(out);
            }
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    propose_whole_program(input, out);
    propose_folded(input, out);
}

const Pass pass_device_links = {.name = "device-links", .style = PASS_CHOOSE, .propose = propose};
