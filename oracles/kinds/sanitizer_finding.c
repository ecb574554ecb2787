/* What compute-sanitizer finds: one oracle for each of its tools. A finding is identified by its kind, its
 * kernel and its statement, and a race by both of its statements. */
#include "oracles/kinds/sanitizer_finding.h"

#include "analysis/text/bodies.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/kinds/kinds.h"

const char *sanitizer_tool_of(const Oracle *oracle) {
    return oracle == &oracle_race ? "racecheck" : oracle->name;
}

/* A race is reported in the function that makes the access, which need not be the kernel. Then the kernel is
 * known only if no other that was launched can reach that place. */
static const json_t *launch_of(const Evidence *evidence, const Failure *failure) {
    const Program *program = evidence->request.program;
    const Source *source = failure->fault.file ? program_source(program, failure->fault.file) : NULL;
    NamedBodies bodies = source ? named_bodies_of(program) : (NamedBodies){0};
    const json_t *only = NULL;
    Strings kernels = {0};
    size_t suspects = 0;
    for (size_t index = 0; index < trace_count(evidence) && !strings_have(&kernels, failure->kernel);
         index++) {
        const json_t *event = trace_at(evidence, index);
        char *kernel = event_is(event, "launch") ? event_kernel(event) : NULL;
        if (kernel && strings_add_new(&kernels, kernel)) {
            if (string_equal(kernel, failure->kernel)) {
                only = event;
            } else if (!source || named_bodies_may_reach(&bodies, kernel, source,
                                                         source_line(source, failure->fault.line))) {
                only = ++suspects == 1 ? event : NULL;
            }
        }
        free(kernel);
    }
    strings_free(&kernels);
    array_free(&bodies);
    return only;
}

static void find_with(const Oracle *oracle, Evidence *evidence, ObservedFailures *out) {
    size_t first = out->count;
    Error why = {0};
    bool known = evidence->input == INPUT_REPRODUCER
                     ? sanitizer_read(evidence, oracle, out, &why)
                     : sanitizer_run(evidence, sanitizer_tool_of(oracle), oracle, out, &why);
    if (!known) {
        string_set(&evidence->undecided, why.message);
    }
    for (size_t index = first; index < out->count; index++) {
        ObservedFailure *observed = &out->items[index];
        Failure *failure = &observed->failure;
        failure->finding = string_copy(failure->message);
        failure->wrapper = sanitizer_words(sanitizer_tool_of(oracle), evidence->request.program);
        observed->launch = failure->kernel ? launch_of(evidence, failure) : NULL;
        if (observed->launch || (oracle == &oracle_race && evidence_is_watched(evidence))) {
            string_set(&failure->kernel, NULL);
            event_describe(evidence, observed->launch, failure);
        }
    }
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    (void)evidence;
    (void)error;
    strings_add_new(&kept->flags, SANITIZER_BUILD_FLAG);
    kept->failure.guard = observed->failure.fault.file ? GUARD_STATEMENT : GUARD_KERNEL;
    return true;
}

bool finding_is_warning(const Failure *failure) {
    return failure->message && pattern_search("(?i)\\Awarn", failure->message, NULL);
}

bool finding_is_mild_race(const ObservedFailure *finding) {
    return finding->oracle == &oracle_race &&
           (finding_is_warning(&finding->failure) || !strstr(finding->failure.message, "Read access"));
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    return finding_is_warning(&observed->failure) && !finding_is_warning(&evidence->kept->failure)
               ? string_copy("gets only a warning")
               : NULL;
}

#define SANITIZER_ORACLE(tool, own_traits, ...)                          \
    static void find_##tool(Evidence *evidence, ObservedFailures *out) { \
        find_with(&oracle_##tool, evidence, out);                        \
    }                                                                    \
    const Oracle oracle_##tool = {                                       \
        .name = #tool,                                                   \
        .spellings = (const char *const[]){#tool, __VA_ARGS__, NULL},    \
        .traits = (own_traits),                                          \
        .trial = TRIAL_RUN,                                              \
        .operands = OPERANDS_OF_STATEMENT,                               \
        .attention = WATCHED_ON_REQUEST,                                 \
        .needs_kernel = true,                                            \
        .is_timeless = true,                                             \
        .unprobed = true,                                                \
        .find = find_##tool,                                             \
        .adopt = adopt,                                                  \
        .reject_reason = reject_reason,                                  \
    }

SANITIZER_ORACLE(race, TRAIT_RACES, "racecheck");
SANITIZER_ORACLE(memcheck, TRAIT_OVERRUNS, "out-of-bounds");
SANITIZER_ORACLE(initcheck, 0, "uninitialized-read");
SANITIZER_ORACLE(synccheck, 0, "barrier-error");
