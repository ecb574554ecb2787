/* Makes every later candidate cheaper to build: one GPU target a step, and no optimiser or debug data. */
#include "passes/kit/steps.h"
#include "passes/pass.h"

static long architecture_number(const char *text) {
    return text ? strtol(text + strcspn(text, "0123456789"), NULL, 10) : 0;
}

/* How much the GPU would prefer this target: machine code of its own family, then PTX, each the newest. */
static long preference(const Argument *target, long gpu) {
    enum { PTX = 1000, MACHINE_CODE = 2000 };
    const char *code = strstr(target->value, "code=");
    long number = architecture_number(code ? code : target->value);
    if (number > gpu) {
        return 0;
    }
    if (number / 10 == gpu / 10 && (strstr(target->value, "sm_") || strstr(target->value, "lto_"))) {
        return MACHINE_CODE + number;
    }
    return !code || strstr(code, "compute_") ? PTX + number : 0;
}

static void remove_surplus_targets(const Step *step, long gpu, Proposals *out) {
    const Argument *best = NULL;
    array_each (argument, &step->arguments) {
        if (string_equal(argument->option, "-code=")) {
            return; /* it and -arch make one target */
        }
        if (argument->role == ARGUMENT_ARCHITECTURE &&
            (!best || preference(argument, gpu) > preference(best, gpu))) {
            best = argument;
        }
    }
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_ARCHITECTURE && !argument_equal(argument, best)) {
            proposals_remove_argument(out, step->output, argument);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    proposals_begin(out);
    array_each (step, &recipe->steps) {
        remove_surplus_targets(step, architecture_number(input->machine->gpu.architecture), out);
    }

    ArgumentList arguments = steps_arguments(recipe);
    proposals_begin(out);
    array_each (argument, &arguments) {
        /* -G changes what a kernel does too often to be dropped in passing. */
        if ((*argument)->role == ARGUMENT_OPTIMIZATION && !string_equal((*argument)->option, "-G")) {
            proposals_remove_argument(out, NULL, *argument);
        }
    }
    array_free(&arguments);
}

const Pass pass_cheap_flags = {.name = "cheap-flags", .style = PASS_COMBINE, .propose = propose};
