/* The model never guesses: what may depend on a skipped kernel or an unmodelled call is undecided. */
#include "oracles/judge/inconclusive.h"

#include "base/pattern.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/operands.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"

#define NEXT_STEP "\n  run this on a machine with a GPU, or reach one with --remote"

enum { SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

/* A stand-in has the functions of the toolkit that cured was built with. A newer one may have more. */
static char *missing_function(const Evidence *evidence) {
    char *name = evidence_is_modelled(evidence)
                     ? wording_extract("symbol lookup error: .*undefined symbol: (cu\\w+), version libcu",
                                       evidence_output(evidence), 1)
                     : NULL;
    char *why_undecided =
        name ? string_format("the modelled GPU cannot decide %s, which is newer than the toolkit that cured "
                             "was built with" NEXT_STEP,
                             name)
             : NULL;
    free(name);
    return why_undecided;
}

static char *unmodelled_call(const Evidence *evidence, size_t before) {
    size_t order = trace_find(evidence, "unmodelled");
    const json_t *event = trace_at(evidence, order);
    const char *call = json_get_string(event, "call"), *why = json_get_string(event, "why");
    if (order >= before) {
        return before == TRACE_END ? missing_function(evidence) : NULL;
    }
    return string_format("the modelled GPU cannot decide %s%s%s" NEXT_STEP, call ? call : "a call",
                         why ? ": " : "", why ? why : "");
}

/* Which images a binary holds, and which kernels it registers, does not depend on any data. */
static bool depends_on_data(const Failure *failure) {
    return cuda_error_class(cuda_error_code(failure->error)) != ERROR_OF_CODE &&
           !string_equal(failure->reason, "unregistered kernel");
}

static char *skipped_kernel(const Evidence *evidence, const ObservedFailure *observed) {
    size_t order = trace_find(evidence, "stale");
    const json_t *event = trace_at(evidence, order);
    if (order >= observed->order || !depends_on_data(&observed->failure)) {
        return NULL;
    }
    const char *call = json_get_string(event, "call"), *skipped = json_get_string(event, "kernel");
    if (call && skipped && string_starts(skipped, call)) {
        return string_format(
            "this failure may need a library to compute, and the modelled GPU skips that\n"
            "  the program fails with %s, but only after %s would have given it a result" NEXT_STEP,
            observed->failure.error, call);
    }
    char *kernel = event_kernel(event);
    char *why_undecided = string_format(
        "this failure needs a kernel to execute, and the modelled GPU executes none\n"
        "  the program fails with %s, but only after %s gave it memory that %s would have written" NEXT_STEP,
        observed->failure.error, call ? call : "a call", kernel ? kernel : "a kernel");
    free(kernel);
    return why_undecided;
}

char *inconclusive_refusal(const Evidence *evidence, const char *outcome) {
    const char *path = evidence_outcome(evidence)->refused;
    if (!path) {
        return NULL;
    }
    return string_format(
        "the program %s, but only after cured kept it from writing %s\n  %s", outcome, path,
        evidence->request.program->sources.count
            ? "have it write below its working folder or in /tmp, or give --no-confine"
            : "a repeat of the command can write only below its working folder, by a relative path");
}

/* Code is read from a file that is missing, empty or stale. */
static bool fails_on_a_file(const Failure *failure) {
    int code = cuda_error_code(failure->error);
    return code == CODE_FILE_NOT_FOUND || code == CODE_INVALID_IMAGE ||
           (failure->call &&
            pattern_search("\\A(?:cuModuleLoad|\\w+(?:From|Add)File(?:_v2)?)\\z", failure->call, NULL));
}

/* A file that could not be written leaves a wrong size or pointer behind. A command's first run is not
 * confined, so it has shown its error to be its own. */
static bool fails_on_data(const Evidence *evidence, const Failure *failure) {
    int code = cuda_error_code(failure->error);
    unsigned operands = operands_of_call(code, failure->call, failure->reason);
    return evidence->request.program->sources.count && code &&
           (failure->phase == PHASE_KERNEL || (operands & (OPERANDS_OF_CALL | OPERAND_GRID)));
}

/* A write that failed can end in any crash, status or output. */
static char *refused_write(const Evidence *evidence, const ObservedFailure *observed) {
    const Oracle *oracle = observed->oracle;
    bool may_follow = oracle == &oracle_signal || oracle == &oracle_wrong_result || oracle == &oracle_hang ||
                      fails_on_a_file(&observed->failure) || fails_on_data(evidence, &observed->failure);
    return may_follow ? inconclusive_refusal(evidence, "fails") : NULL;
}

char *inconclusive_failure(const Evidence *evidence, const ObservedFailure *observed) {
    int code = cuda_error_code(observed->failure.error);
    if (cuda_error_class(code) == ERROR_OF_MACHINE && code != evidence->context->wanted_code) {
        const char *step =
            evidence_is_modelled(evidence)
                ? "the program did not reach the modelled GPU; one that has the static runtime "
                  "built in must be linked again by cured, or run on a real GPU"
                : "check the driver and the device with nvidia-smi";
        return string_format("CUDA does not work here: %s (%s)\n  %s", cuda_error_message(code),
                             observed->failure.error, step);
    }
    char *why_undecided = refused_write(evidence, observed);
    why_undecided = why_undecided ? why_undecided : unmodelled_call(evidence, observed->order);
    return why_undecided ? why_undecided : skipped_kernel(evidence, observed);
}

/* A wrong result that is gone from a run without any kernel would be gone on a real GPU too. */
static bool is_of_host_alone(const Evidence *evidence, const Failure *known) {
    return known && known->phase == PHASE_HOST && !trace_first(evidence, "launch") &&
           !trace_first(evidence, "stale");
}

char *inconclusive_pass(const Evidence *evidence, const Oracle *sought, const Failure *known) {
    const Gpu *gpu = &evidence->context->machine->gpu;
    if (evidence->undecided || (sought && sought->trial != TRIAL_RUN)) {
        return string_copy(evidence->undecided);
    }
    if (evidence->context->match && pattern_gives_up(evidence->context->match, evidence_output(evidence))) {
        return string_copy("the search for --match in the program's output could not be finished\n"
                           "  write it without nested repetition, or without (*UTF)");
    }
    const char *blind = json_get_string(trace_first(evidence, "blind"), "why");
    if (blind) {
        return string_format("the program shows no failure, but unchecked errors could not be seen\n  %s",
                             blind);
    }
    char *why_undecided = unmodelled_call(evidence, TRACE_END);
    if (why_undecided || gpu->kind != GPU_MODEL) {
        return why_undecided;
    }
    if (sought && sought->needs_kernel && !is_of_host_alone(evidence, known)) {
        return string_copy(
            "this failure needs a kernel to execute, and the modelled GPU executes none" NEXT_STEP);
    }
    if (gpu->chosen) {
        return NULL;
    }
    return string_format(
        "there is no GPU here, and nothing fails on a modelled %s, which executes no kernel\n"
        "  name the device that it fails on with --gpu, or run this on a machine with a GPU",
        gpu->architecture);
}

char *inconclusive_ending(const Evidence *evidence) {
    const Outcome *outcome = evidence_outcome(evidence);
    if (outcome->ending == ENDED_BY_MEMORY_LIMIT || outcome->ending == ENDED_BY_OUTPUT_LIMIT) {
        return string_format("it was stopped at the limit on its %s\n  raise that limit",
                             outcome->ending == ENDED_BY_MEMORY_LIMIT ? "memory" : "output");
    }
    if (outcome->ending == ENDED_BY_TIME_LIMIT && evidence->observation.reach == REACHED_FAILED_BUILD) {
        return string_copy("its compiler was stopped at the limit on its time\n  raise --build-timeout");
    }
    bool is_users_test = evidence->request.trial == TRIAL_SCRIPT && evidence->input != INPUT_REPRODUCER;
    bool unstarted = !is_users_test && outcome->ending == ENDED_BY_EXIT &&
                     (outcome->status == SHELL_CANNOT_EXECUTE || outcome->status == SHELL_NOT_FOUND);
    if (!unstarted || trace_count(evidence)) {
        return NULL;
    }
    char *output = string_trim(evidence_output(evidence));
    char *why_undecided =
        string_format("the command could not be run (exit status %d)\n  %s", outcome->status, output);
    free(output);
    return why_undecided;
}
