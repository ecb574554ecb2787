/* What compute-sanitizer finds: one oracle for each of its tools. A finding is identified by its kind, its
 * kernel and its statement, and a race by both of its statements. */
#include "oracles/kinds/sanitizer_finding.h"

#include <sys/param.h>

#include "analysis/text/bodies.h"
#include "oracles/evidence/anchors.h"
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

static bool is_launch_of(const json_t *event, const char *kernel) {
    char *name = event_is(event, "launch") ? event_kernel(event) : NULL;
    bool is = name && string_equal(name, kernel);
    free(name);
    return is;
}

static int likeness(const Evidence *evidence, const json_t *launch) {
    const Reference *kept = evidence->kept;
    Failure seen = {0};
    event_describe(evidence, launch, &seen);
    bool has_site = kept->notes.site.path &&
                    anchor_holds_stack(&kept->notes.site, evidence->request.program, &seen.stack);
    int points = 4 * has_site + 2 * string_equal(seen.instance, kept->failure.instance) +
                 (memcmp(seen.launch.grid, kept->failure.launch.grid, sizeof seen.launch.grid) == 0);
    failure_free(&seen);
    return points;
}

/* A finding names only the kernel, which may be launched from many places, and with many functors. */
static const json_t *launch_like_kept(const Evidence *evidence, const json_t *first) {
    char *kernel = event_kernel(first);
    const json_t *best = first;
    int most = 0;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        int points = is_launch_of(event, kernel) ? likeness(evidence, event) : -1;
        if (points >= most) {
            best = event;
            most = points;
        }
    }
    free(kernel);
    return best;
}

const json_t *finding_launch_by_number(const Evidence *evidence, const char *kernel, uint64_t number) {
    const json_t *launch = NULL;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        uint64_t own = (uint64_t)json_get_integer(event, "number");
        launch = own && own <= number && is_launch_of(event, kernel) ? event : launch;
    }
    return launch;
}

void finding_describe_launch(const Evidence *evidence, const json_t *launch, Failure *failure) {
    string_set(&failure->kernel, NULL);
    string_set(&failure->instance, NULL);
    frames_free(&failure->stack);
    event_describe(evidence, launch, failure);
}

/* Enough launches to see each place twice; 0 unless the program makes far more. */
static uint64_t early_launches(const Evidence *evidence) {
    enum { LEAST = 8, FAR_MORE = 4 };
    int64_t early = LEAST, all = 0;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        early = MAX(early, event_is(event, "launch") ? 2 * json_get_integer(event, "number") : 0);
        all = MAX(all, event_is(event, "latest") ? json_get_integer(event, "launches") : 0);
    }
    return all > FAR_MORE * early ? (uint64_t)early : 0;
}

/* racecheck takes minutes over a loop of launches, and may keep its findings in its buffer until the end. */
static bool finds_early_race(Evidence *evidence, ObservedFailures *out) {
    uint64_t own = evidence->sanitizer_launches;
    ObservedFailures early = {0};
    bool is_found = false;
    if (!own && (evidence->sanitizer_launches = early_launches(evidence))) {
        sanitizer_run(evidence, sanitizer_tool_of(&oracle_race), &oracle_race, &early, NULL);
    }
    evidence->sanitizer_launches = own;
    array_each (finding, &early) {
        is_found |= !finding_is_mild_race(finding);
    }
    if (is_found) {
        array_each (finding, &early) {
            array_push(out, *finding);
        }
        early.count = 0;
    }
    observed_failures_free(&early);
    return is_found;
}

static void find_with(const Oracle *oracle, Evidence *evidence, ObservedFailures *out) {
    if (evidence->input == INPUT_CANDIDATE &&
        (trace_first(evidence, "stuck") || evidence_outcome(evidence)->ending == ENDED_BY_TIME_LIMIT)) {
        return; /* it would not end under the tool either */
    }
    size_t first = out->count;
    Error why = {0};
    bool known = evidence->input == INPUT_REPRODUCER
                     ? sanitizer_read(evidence, oracle, out, &why)
                     : (oracle == &oracle_race && finds_early_race(evidence, out)) ||
                           sanitizer_run(evidence, sanitizer_tool_of(oracle), oracle, out, &why);
    if (!known) {
        string_set(&evidence->undecided, why.message);
    }
    for (size_t index = first; index < out->count; index++) {
        ObservedFailure *observed = &out->items[index];
        Failure *failure = &observed->failure;
        failure->finding = string_copy(failure->message);
        failure->wrapper = sanitizer_words(sanitizer_tool_of(oracle), evidence->request.program);
        observed->launch = failure->kernel ? launch_of(evidence, failure) : NULL;
        if (observed->launch && evidence->kept) {
            observed->launch = launch_like_kept(evidence, observed->launch);
        }
        if (observed->launch || (oracle == &oracle_race && evidence_is_watched(evidence))) {
            finding_describe_launch(evidence, observed->launch, failure);
        }
    }
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    (void)error;
    if (!control_is_set(&evidence->context->goal->control) && !evidence->context->goal->time_limit) {
        kept->notes.patience = launch_patience(1000 * evidence_outcome(evidence)->seconds);
    }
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
