/* A program that prints a NaN. A project is never reduced as this: nearly any cut would print one too. An
 * assertion at the statement where the NaN is born takes its place, or a replay of the launch that makes it;
 * see reduction/results/nan_birth.h. */
#include "oracles/kinds/nan.h"

#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"

#define NAN_PATTERN "(?i)(?<![\\w/])nan(?![\\w/])"

size_t nan_count(const char *output) {
    char *rest = pattern_replace(NAN_PATTERN, output, "");
    size_t count = (strlen(output) - strlen(rest)) / strlen("nan");
    free(rest);
    return count;
}

bool nan_is_asserted(const ObservedFailure *observed) {
    const char *reason = observed->failure.reason;
    return observed->oracle == &oracle_kernel_fault && reason && strstr(reason, "isnan");
}

static void find(Evidence *evidence, ObservedFailures *out) {
    char *line = wording_extract("^.*" NAN_PATTERN ".*", evidence_output(evidence), 0);
    if (line) {
        observed_failures_add(out, &oracle_nan, "nan", PHASE_KERNEL)->failure.message = line;
    }
}

/* A replay's arithmetic is marked. This keeps its PTX whole too. */
static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    (void)evidence, (void)observed, (void)error;
    kept->failure.guard = GUARD_STATEMENT;
    return true;
}

const Oracle oracle_nan = {
    .name = "nan",
    .spellings = (const char *const[]){"nan", NULL},
    .trial = TRIAL_RUN,
    .attention = WATCHED_ON_REQUEST,
    .needs_kernel = true,
    .find = find,
    .adopt = adopt,
};
