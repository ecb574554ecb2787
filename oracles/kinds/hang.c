/* A program that does not end. It is identified by the kernel in flight when its time runs out, and by the
 * loops and barriers in which that kernel's threads wait. */
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/stall.h"
#include "oracles/kinds/kinds.h"

/* The limit for a candidate is this much more than the original took to reach its last launch. */
static const double patience_factor = 3, patience_seconds = 3;
/* A candidate's launch is stuck after this much more than the original's slowest one that returned. */
static const double patience_milliseconds = 250;
/* A thread may be in any of the inner loops of the one that does not end. */
enum { DUMPS = 2 };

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
    if (trace_first(evidence, "stuck")) {
        return true;
    }
    if (evidence->input == INPUT_REPRODUCER) {
        return evidence_failed(evidence) && pattern_search("^hang\\b", evidence_output(evidence), NULL);
    }
    return evidence_outcome(evidence)->ending == ENDED_BY_TIME_LIMIT;
}

/* Whether it was launching until near the end. A candidate's limit is tight, and its start may be slow. */
static bool is_busy(const Evidence *evidence, const json_t *latest) {
    double limit = evidence->request.time_limit, quiet = limit - event_seconds(latest);
    return evidence->input != INPUT_REPRODUCER && !trace_first(evidence, "stuck") && quiet < limit / 2 &&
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
        failure->launch_count = (uint64_t)json_get_integer(observed->launch, "number");
    }
}

/* Other threads only wait for those of their warp, at whatever line comes next. */
static bool is_telling(const Program *program, const Wait *wait) {
    const Source *source = program_source(program, wait->frame.file);
    char *text = source_slice(source, statement_around(source, wait->frame.line));
    bool tells = wait->is_at_barrier || wait->spins || wait->loops.count ||
                 pattern_search("(?i)sync|wait|arrive", text, NULL);
    free(text);
    return tells;
}

static void note_waits(const Program *program, const Waits *waits, Reference *kept) {
    Failure *failure = &kept->failure;
    Text sentence = {0};
    array_each (wait, waits) {
        if (!is_telling(program, wait)) {
            continue;
        }
        bool runs_in_loop = wait_is_in_loop(wait);
        if (strings_add_new(&kept->notes.waits, wait->place)) {
            array_push(&failure->waits, frame_copy(&wait->frame));
        }
        array_each (loop, &wait->loops) {
            strings_add_new(&kept->notes.waits, *loop);
        }
        if (!failure->fault.file && runs_in_loop && wait->threads) {
            failure->fault = frame_copy(&wait->frame);
        }
        if (!wait->threads) {
            continue;
        }
        text_format(&sentence, "%s%llu%s %s %s", sentence.size ? ", " : "", (unsigned long long)wait->threads,
                    sentence.size        ? ""
                    : wait->threads == 1 ? " thread is"
                                         : " threads are",
                    runs_in_loop          ? "in the loop at"
                    : wait->is_at_barrier ? "at the barrier at"
                                          : "at",
                    wait->place);
    }
    if (!failure->waiting && sentence.size) {
        failure->waiting = string_format("%s.", text_string(&sentence));
    }
    text_free(&sentence);
}

static void find_waits(Evidence *evidence, double seconds, Reference *kept) {
    kept->notes.stuck_from = (unsigned)(1000 * seconds);
    for (unsigned dump = 0; dump < DUMPS && (!dump || kept->notes.waits.count); dump++) {
        Waits waits = stall_observe(evidence, seconds);
        note_waits(evidence->request.program, &waits, kept);
        waits_free(&waits);
    }
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    const Goal *goal = evidence->context->goal;
    double reached = event_seconds(observed->event);
    double drawn = (double)(long)(patience_factor * reached + patience_seconds + 1);
    (void)error;
    /* Only a kernel that is known not to return shows when the program stopped making progress. */
    bool stuck = observed->event && launches_block(evidence) &&
                 !json_get_integer(observed->event, "returned") && !is_busy(evidence, observed->event);
    bool shorter = !goal->time_limit && stuck && drawn < evidence->request.time_limit;
    kept->time_limit = kept->failure.time_limit = shorter ? drawn : evidence->request.time_limit;
    /* A candidate that shares the GPU with a hanging one is slow enough to look like it. */
    kept->exclusive = true;
    if (stuck && recipe_compiles_cuda(&evidence->request.program->recipe)) {
        find_waits(evidence, 2 * reached + 1, kept);
    }
    /* A control may be slow, and tells bugs apart by itself. */
    if (control_is_set(&goal->control)) {
        strings_free(&kept->notes.waits);
        return true;
    }
    kept->notes.patience =
        shorter ? (unsigned)(patience_milliseconds + patience_factor * trace_longest_launch(evidence)) : 0;
    kept->failure.guard = kept->notes.waits.count ? GUARD_WAITS : GUARD_KERNEL;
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
