/* A program that does not end. It is identified by the kernel in flight when its time runs out. */
#include "oracles/kinds/kinds.h"

/* The limit for a candidate is this much more than the original took to reach its last launch. */
static const double patience_factor = 3, patience_seconds = 3;

/* Of several processes, the one that is stuck in a launch; else the last. */
static const json_t *latest_launch(const Evidence *evidence) {
    const json_t *latest = NULL;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        if (event_is(event, "latest") && (!latest || json_get_integer(latest, "returned"))) {
            latest = event;
        }
    }
    return latest;
}

static bool ran_out_of_time(const Evidence *evidence) {
    if (evidence->input == INPUT_REPRODUCER) {
        return evidence_failed(evidence) && pattern_search("^hang\\b", evidence_output(evidence), NULL);
    }
    return evidence_outcome(evidence)->ending == ENDED_BY_TIME_LIMIT;
}

/* Whether it was launching until near the end. A candidate's limit is tight, and its start may be slow. */
static bool is_busy(const Evidence *evidence, const json_t *latest) {
    double limit = evidence->request.time_limit, quiet = limit - event_seconds(latest);
    return evidence->input != INPUT_REPRODUCER && quiet < limit / 2 &&
           (!evidence->kept || quiet < patience_seconds / 2);
}

static void find(Evidence *evidence, ObservedFailures *out) {
    if (!ran_out_of_time(evidence)) {
        return;
    }
    const json_t *latest = latest_launch(evidence);
    ObservedFailure *observed =
        observed_failures_add(out, &oracle_hang, "hang", latest ? PHASE_KERNEL : PHASE_HOST);
    Failure *failure = &observed->failure;
    observed->event = latest;
    observed->launch = trace_launch(evidence, latest, "site");
    event_describe(evidence, observed->launch, failure);
    failure->time_limit = evidence->request.time_limit;
    if (is_busy(evidence, latest)) {
        failure->reason = string_copy("it is still launching kernels");
    } else if (latest && launches_block(evidence) && !json_get_integer(latest, "returned")) {
        failure->reason = string_copy("the kernel does not return");
    }
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    const Goal *goal = evidence->context->goal;
    double reached = event_seconds(observed->event);
    double drawn = (double)(long)(patience_factor * reached + patience_seconds + 1);
    (void)error;
    /* Only a kernel that is known not to return shows when the program stopped making progress. */
    bool stuck = reached > 0 && launches_block(evidence) && !json_get_integer(observed->event, "returned");
    bool shorter = !goal->time_limit && stuck && drawn < evidence->request.time_limit;
    kept->time_limit = kept->failure.time_limit = shorter ? drawn : evidence->request.time_limit;
    /* A candidate that shares the GPU with a hanging one is slow enough to look like it. */
    kept->exclusive = true;
    kept->failure.guard = control_is_set(&goal->control) ? GUARD_NONE : GUARD_KERNEL;
    return true;
}

const Oracle oracle_hang = {
    .name = "hang",
    .spellings = (const char *const[]){"hang", "deadlock", NULL},
    .trial = TRIAL_RUN,
    .traits = TRAIT_NEVER_ENDS,
    .needs_kernel = true,
    .needs_pinning = true,
    .find = find,
    .adopt = adopt,
};
