/* Asks clang, or the compiler that the user named, to check the failed step's unit. */
#include "oracles/kinds/validity.h"

#include "base/path.h"
#include "base/shell.h"
#include "program/nvcc/nvcc_flags.h"

enum { NEWEST_CLANG = 40, OLDEST_CLANG = 16, CHECK_SECONDS = 600 };

/* clang's CUDA headers include these two, which not every toolkit has. */
static const char stand_ins[] = "mkdir .cured-headers && : >.cured-headers/texture_fetch_functions.h && "
                                ": >.cured-headers/curand_mtgp32_kernel.h && ";

/* The newest, as an older one may not know the toolkit. The caller frees the result. */
static char *find_clang(void) {
    char *found = NULL;
    for (int version = NEWEST_CLANG; !found && version >= OLDEST_CLANG; version--) {
        char *name = string_format("clang++-%d", version);
        found = path_find_program(name);
        free(name);
    }
    return found ? found : path_find_program("clang++");
}

static void add_cuda_flags(Strings *words, const Machine *machine, const Step *step) {
    static const char *const flags[] = {"-xcuda", "-Wno-unknown-cuda-version", "-idirafter.cured-headers"};
    for (size_t index = 0; index < COUNT_OF(flags); index++) {
        strings_add(words, flags[index]);
    }
    const char *architecture = machine->gpu.architecture ? machine->gpu.architecture : "sm_75";
    strings_take(words, string_format("--cuda-gpu-arch=%s", architecture));
    if (machine->toolkit) {
        strings_take(words, string_format("--cuda-path=%s", machine->toolkit));
        strings_take(words, string_format("-isystem%s/include/cccl", machine->toolkit));
    }
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_RELOCATABLE) {
            strings_add_new(words, "-fgpu-rdc");
        }
    }
}

static void add_language_flags(Strings *words, const Step *step, bool for_nvcc) {
    array_each (argument, &step->arguments) {
        ArgumentRole role = argument->role;
        bool shared = role == ARGUMENT_INCLUDE_FOLDER || role == ARGUMENT_FORCED_INCLUDE ||
                      role == ARGUMENT_DEFINE || role == ARGUMENT_STANDARD;
        if (for_nvcc && role != ARGUMENT_INPUT) {
            argument_words(argument, words);
        } else if (shared) {
            char *meaning = argument_meaning(argument);
            strings_take(words, string_format("%s%s", argument_host_option(argument), meaning));
            free(meaning);
        }
    }
}

static char *check_script(const Machine *machine, const char *compiler, const Step *step) {
    bool is_nvcc = strstr(path_name(compiler), "nvcc");
    Strings words = {0};
    strings_add(&words, compiler);
    strings_add(&words, is_nvcc ? "-c" : "-fsyntax-only");
    if (strstr(path_name(compiler), "clang") && step_is_cuda(step)) {
        add_cuda_flags(&words, machine, step);
    }
    add_language_flags(&words, step, is_nvcc);
    strings_add(&words, step_unit(step));
    char *command = shell_join(&words);
    string_set(&command, string_format("%s%s", stand_ins, command));
    strings_free(&words);
    return command;
}

/* NULL if the step that failed compiles nothing: then every unit was accepted. */
static const Step *failed_compile(const Evidence *evidence) {
    const char *output = evidence->observation.failed_step;
    const Step *step = output ? recipe_step(&evidence->request.program->recipe, output) : NULL;
    bool is_ptx = step && step_unit(step) && (step_is_ptxas(step) || string_ends(step_unit(step), ".ptx"));
    return step && step_unit(step) && !is_ptx ? step : NULL;
}

static bool accepts(Evidence *evidence, const char *compiler, const Step *step) {
    char *script = check_script(evidence->context->machine, compiler, step);
    Request request = {.trial = TRIAL_SCRIPT,
                       .program = evidence->request.program,
                       .script = script,
                       .time_limit = CHECK_SECONDS,
                       .cancel = evidence->request.cancel};
    Evidence check = evidence_further(evidence, INPUT_CONTROL, request);
    bool accepted = !evidence_failed(&check);
    evidence_free(&check);
    free(script);
    return accepted;
}

bool validity_adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    const char *named = evidence->context->goal->valid_under;
    const Step *step = failed_compile(evidence);
    (void)observed;
    if (!step || string_equal(named, "none")) {
        return true;
    }
    char *compiler = named ? path_find_program(named) : find_clang();
    bool accepted = compiler && accepts(evidence, compiler, step);
    if (accepted) {
        kept->notes.valid_under = string_copy(compiler);
        string_set(&kept->failure.valid_under, string_copy(path_name(compiler)));
    } else if (named) {
        error_set(error,
                  compiler ? "%s does not accept %s either\n  name another compiler, or none"
                           : "%s, which is to keep accepting %s, was not found\n  give its path, or none",
                  named, step_unit(step));
    }
    free(compiler);
    return accepted || !named;
}

char *validity_reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    const char *compiler = evidence->kept->notes.valid_under;
    const Step *step = failed_compile(evidence);
    (void)observed;
    /* The gate has asked libclang, so after a quick build clang itself can wait for the audit. */
    bool can_wait = evidence->request.failing_tool && !evidence->context->goal->valid_under;
    char *rejection = compiler && step && !can_wait && !accepts(evidence, compiler, step)
                          ? string_format("%s rejects it too", path_name(compiler))
                          : NULL;
    return rejection;
}
