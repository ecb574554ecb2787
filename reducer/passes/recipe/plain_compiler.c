/* Lets nvcc compile what clang did, so that the reproducer needs only the toolkit. */
#include "base/path.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"
#include "program/nvcc/nvcc_flags.h"

/* Takes over `value`. */
static void add(Step *step, ArgumentRole role, const char *option, char *value, bool separate) {
    array_push(&step->arguments, argument_new(role, option, value, separate, NULL));
    free(value);
}

/* What nvcc has no word for is left out. */
static void add_for_nvcc(Step *step, const Argument *argument) {
    const char *value = argument->value;
    if (argument->role == ARGUMENT_ARCHITECTURE && string_starts(value, "sm_")) {
        add(step, argument->role, "-gencode",
            string_format("arch=compute_%s,code=%s", value + strlen("sm_"), value), true);
    } else if (argument->role == ARGUMENT_LANGUAGE) {
        add(step, argument->role, "-x", string_copy("cu"), true);
    } else if (argument->role == ARGUMENT_RELOCATABLE) {
        add(step, argument->role, "-rdc=", string_copy("true"), false);
    } else if (argument->role == ARGUMENT_INCLUDE_FOLDER || argument->role == ARGUMENT_FORCED_INCLUDE) {
        array_push(&step->arguments,
                   nvcc_path_argument(argument->role, argument->option, value, argument->reads));
    } else if (string_equal(argument->option, "-fPIC")) {
        add(step, ARGUMENT_HOST_COMPILER, "-Xcompiler", string_copy("-fPIC"), true);
    } else if (argument->role != ARGUMENT_OTHER && argument->role != ARGUMENT_ARCHITECTURE) {
        array_push(&step->arguments, argument_copy(argument));
        string_set(&array_last(&step->arguments)->value, nvcc_escape(argument->role, value));
    }
}

static void use_nvcc(Step *step) {
    Step plain = {.kind = step->kind, .output = string_copy(step->output)};
    array_each (argument, &step->arguments) {
        add_for_nvcc(&plain, argument);
    }
    step_free(step);
    *step = plain;
}

static void propose(const PassInput *input, Proposals *out) {
    const Recipe *base = &input->program->recipe;
    Recipe *recipe = NULL;
    for (size_t i = 0; i < base->steps.count; i++) {
        const char *compiler = step_is_ptxas(&base->steps.items[i]) ? NULL : base->steps.items[i].compiler;
        if (compiler && !recipe) {
            proposals_begin(out);
            proposals_condition(out, "with nvcc in place of `%s`", path_name(compiler));
            recipe = proposals_change_recipe(out, base);
        }
        if (compiler) {
            use_nvcc(&recipe->steps.items[i]);
        }
    }
}

const Pass pass_plain_compiler = {
    .name = "plain-compiler", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
