/* A stage of nvcc that dies. It is identified by the stage and by the signal or the internal error. */
#include <signal.h>

#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/validity.h"

static const char internal_error[] = "(?i)^(?! ).*?(?:internal (?:compiler )?error|LLVM ERROR)\\W*(.*)";

/* What nvcc, or the shell that it runs a stage in, says of a signal. */
static const struct {
    int number;
    const char *name, *pattern;
} signals[] = {
    {SIGSEGV, "SIGSEGV", "^(?! ).*Segmentation fault|died due to signal 11\\b"},
    {SIGABRT, "SIGABRT", "^Aborted|died due to signal 6\\b"},
    {SIGBUS, "SIGBUS", "^Bus error|died due to signal 7\\b"},
    {SIGILL, "SIGILL", "^Illegal instruction|died due to signal 4\\b"},
    {SIGFPE, "SIGFPE", "^Floating point exception|died due to signal 8\\b"},
    {SIGTRAP, "SIGTRAP", "^Trace/breakpoint trap|died due to signal 5\\b"},
};

static char *crash_reason(const Evidence *evidence) {
    const char *output = evidence_output(evidence);
    char *message = wording_extract(internal_error, output, 1);
    char *reason = message ? wording_shape(message) : NULL;
    for (size_t index = 0; !reason && index < COUNT_OF(signals); index++) {
        if (evidence_signal(evidence) == signals[index].number ||
            pattern_search(signals[index].pattern, output, NULL)) {
            reason = string_copy(signals[index].name);
        }
    }
    free(message);
    return reason;
}

static void find(Evidence *evidence, ObservedFailures *out) {
    char *reason = evidence_failed(evidence) ? crash_reason(evidence) : NULL;
    if (reason) {
        Failure *failure =
            &observed_failures_add(out, &oracle_compiler_crash, "compiler-crash", PHASE_BUILD)->failure;
        failure->reason = reason;
        failure->call = string_copy(evidence->observation.failed_tool);
        failure->step = string_copy(evidence->observation.failed_step);
        failure->message = string_trim(evidence_output(evidence));
    }
}

const Oracle oracle_compiler_crash = {
    .name = "compiler-crash",
    .spellings = (const char *const[]){"compiler-crash", NULL},
    .trial = TRIAL_BUILD,
    .traits = TRAIT_ERRATIC,
    .find = find,
    .adopt = validity_adopt,
    .reject_reason = validity_reject_reason,
};
