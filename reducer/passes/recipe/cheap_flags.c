/* Makes every later candidate cheaper to build: one GPU target a step, and no optimiser or debug data. */
#include <limits.h>

#include "passes/kit/steps.h"
#include "passes/pass.h"

static long architecture_number(const char *text) {
    return text ? strtol(text + strcspn(text, "0123456789"), NULL, 10) : 0;
}

enum { PTX = 1000, MACHINE_CODE = 2000 };

/* How much the GPU would prefer this target: machine code of its own family, then PTX, each the newest. */
static long preference(const Argument *target, long gpu) {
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

/* NULL if there is none whose preference is at most that. */
static const Argument *best_target(const Step *step, long gpu, long most) {
    const Argument *best = NULL;
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_ARCHITECTURE && preference(argument, gpu) <= most &&
            (!best || preference(argument, gpu) > preference(best, gpu))) {
            best = argument;
        }
    }
    return best;
}

/* A candidate is emulated from its PTX, to see that it has kept its bad value. */
static void remove_surplus_targets(const Step *step, long gpu, bool needs_ptx, Proposals *out) {
    array_each (argument, &step->arguments) {
        if (string_equal(argument->option, "-code=")) {
            return; /* it and -arch make one target */
        }
    }
    const Argument *best = best_target(step, gpu, LONG_MAX),
                   *ptx = needs_ptx ? best_target(step, gpu, MACHINE_CODE) : NULL;
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_ARCHITECTURE && !argument_equal(argument, best) &&
            !(ptx && preference(ptx, gpu) && argument_equal(argument, ptx))) {
            proposals_remove_argument(out, step->output, argument);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *recipe = &input->program->recipe;
    proposals_begin(out);
    array_each (step, &recipe->steps) {
        remove_surplus_targets(step, architecture_number(input->machine->gpu.architecture),
                               input->failure && input->failure->bad_value, out);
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
