/* Runs a Program until it shows the failure that was asked for, or until that is unlikely. */
#include "oracles/judge/examination.h"

#include <math.h>

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/reference.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/judge/inconclusive.h"
#include "oracles/kinds/host_signal.h"

/* A failure that was named is sought in this many runs, unless they take too long. */
enum { SEARCH_RUNS = 30, SANITIZED_SEARCH_RUNS = 3 };
static const double search_seconds = 30;

/* How long a first run may take, by what is expected of it. */
static const double expected_hang_seconds = 15, unnamed_seconds = 60, named_seconds = 600;

Request request_for(const Oracle *oracle, const Program *program, const char *script, const Cancel *cancel) {
    Trial trial = oracle ? oracle->trial : TRIAL_RUN;
    return (Request){.trial = trial,
                     .program = program,
                     .script = trial == TRIAL_SCRIPT ? script : NULL,
                     .probe = trial == TRIAL_RUN,
                     .cancel = cancel};
}

static double first_time_limit(const JudgeContext *judging) {
    double own = judging->rules.seconds;
    double limit = judging->goal->time_limit > 0     ? judging->goal->time_limit
                   : judging->wanted == &oracle_hang ? expected_hang_seconds
                   : own > 0                         ? own
                   : judging->wanted                 ? named_seconds
                                                     : unnamed_seconds;
    return own > 0 ? fmin(own, limit) : limit;
}

static bool is_wanted(const JudgeContext *judging, const ObservedFailure *sighting) {
    bool same_code =
        !judging->wanted_code || judging->wanted_code == cuda_error_code(sighting->failure.error);
    const char *signal = judging->wanted == &oracle_signal ? signal_for_spelling(judging->goal->error) : NULL;
    bool same_signal = !signal || string_equal(signal, sighting->failure.call);
    return !judging->wanted || (judging->wanted == sighting->oracle && same_code && same_signal);
}

/* The first failure that was asked for, else the first of any kind, or NULL. */
static ObservedFailure *choose(const JudgeContext *judging, ObservedFailures *sightings) {
    ObservedFailure *other = NULL;
    array_each (sighting, sightings) {
        if (!sighting->handled && is_wanted(judging, sighting)) {
            return sighting;
        }
        other = other || sighting->handled ? other : sighting;
    }
    return other;
}

static Finding undecided(char *doubt, Error *why) {
    error_set(why, "%s", doubt);
    free(doubt);
    return FOUND_UNDECIDED;
}

static Finding explain_failed_build(const Evidence *evidence, Error *why) {
    char *output = string_trim(evidence_output(evidence));
    string_set(&output, string_replace(output, "\n", "\n  "));
    const char *step = evidence->observation.failed_step;
    error_set(why,
              "the build of %s fails\n  %s\n  to reduce that failure, use --error=build-error or "
              "--error=compiler-crash",
              step ? step : "the project", output);
    free(output);
    return FOUND_FAILED_BUILD;
}

static Finding explain_nothing(const Evidence *evidence, Error *why) {
    const JudgeContext *judging = evidence->judging;
    char *doubt = doubt_of_silence(evidence, judging->wanted);
    if (doubt) {
        return undecided(doubt, why);
    }
    Trial trial = evidence->request.trial;
    if (trial == TRIAL_SCRIPT) {
        char *output = string_trim(evidence_output(evidence));
        error_set(why, "the test exits with status %d on the project as it is, where it must exit with 0%s%s",
                  evidence_outcome(evidence)->status, *output ? "\n  " : "", output);
        free(output);
    } else if (judging->match && trial == TRIAL_RUN) {
        error_set(why, "the program's output does not match %s", judging->goal->match);
    } else {
        error_set(why, trial == TRIAL_BUILD ? "the build succeeds" : "the program passes");
    }
    return FOUND_NOTHING;
}

static Finding weigh(Examination *examination, Error *why) {
    Evidence *evidence = &examination->evidence;
    const JudgeContext *judging = evidence->judging;
    const ObservedFailure *chosen = examination->chosen;
    if (!chosen) {
        return explain_nothing(evidence, why);
    }
    char *doubt = doubt_of_sighting(evidence, chosen);
    if (doubt || (evidence->undecided && !is_wanted(judging, chosen))) {
        return undecided(doubt ? doubt : string_copy(evidence->undecided), why);
    }
    bool is_overdue = judging->rules.seconds > 0 && evidence->request.time_limit >= judging->rules.seconds;
    if (chosen->oracle == &oracle_hang && chosen->failure.reason && judging->wanted != &oracle_hang &&
        !is_overdue) {
        return undecided(string_format("the program was still at work after %.0f s\n  give it longer with "
                                       "--timeout; if it never ends, use --error=hang",
                                       evidence->request.time_limit),
                         why);
    }
    if (!is_wanted(judging, chosen)) {
        return FOUND_OTHER;
    }
    if (judging->match && !pattern_find(judging->match, evidence_output(evidence), NULL)) {
        error_set(why, "the failing output does not match %s", judging->goal->match);
        return FOUND_OTHER;
    }
    return FOUND_GOAL;
}

/* A test that passes may provoke an error in order to check it. */
static void excuse_checked_errors(const Evidence *evidence, ObservedFailures *sightings) {
    const JudgeContext *judging = evidence->judging;
    array_each (sighting, sightings) {
        int code = cuda_error_code(sighting->failure.error);
        if (code && judging->is_test && !evidence_failed(evidence)) {
            sighting->handled = code != judging->wanted_code && (sighting->received || !sighting->event);
        }
    }
}

static Finding look(Examination *examination, Error *why) {
    Evidence *evidence = &examination->evidence;
    const JudgeContext *judging = evidence->judging;
    evidence_gather(evidence);
    if (!evidence->trouble) {
        if (evidence->observation.reach == REACHED_FAILED_BUILD && evidence->request.trial != TRIAL_BUILD) {
            char *limit = doubt_of_ending(evidence);
            return limit ? undecided(limit, why) : explain_failed_build(evidence, why);
        }
        examination->is_skipped = test_rules_skip(&judging->rules, &evidence->observation.run);
        if (examination->is_skipped) {
            error_set(why, "the test is skipped");
            return FOUND_NOTHING;
        }
        char *doubt = doubt_of_ending(evidence);
        if (doubt) {
            return undecided(doubt, why);
        }
        examination->sightings = oracles_find(evidence, judging->wanted);
        excuse_checked_errors(evidence, &examination->sightings);
        if (judging->wanted != &oracle_wrong_result && evidence->request.trial == TRIAL_RUN &&
            !choose(judging, &examination->sightings)) {
            oracles_add(evidence, WATCHED_LAST, &examination->sightings);
        }
        examination->chosen = choose(judging, &examination->sightings);
    }
    return evidence->trouble ? undecided(string_copy(evidence->trouble), why) : weigh(examination, why);
}

static Examination *examine_once(const JudgeContext *judging, Request request, bool blocking) {
    Examination *examination = memory_new(sizeof *examination);
    if (blocking) {
        strings_add(&examination->environment, BLOCKING_LAUNCHES);
    }
    if (judging->wanted && judging->wanted->attention == WATCHED_ON_REQUEST) {
        strings_add(&examination->flags, SANITIZER_BUILD_FLAG);
    }
    request.flags = &examination->flags;
    request.environment = &examination->environment;
    examination->evidence = (Evidence){.judging = judging, .subject = SUBJECT_ORIGINAL, .request = request};
    examination->finding = look(examination, &examination->why);
    return examination;
}

/* A failure that is asked for may be flaky. */
static Examination *search(const JudgeContext *judging, Request request) {
    bool asked = (judging->wanted || judging->match) && request.trial != TRIAL_BUILD;
    bool sanitized = judging->wanted && judging->wanted->attention == WATCHED_ON_REQUEST;
    unsigned most = !asked ? 1 : sanitized ? SANITIZED_SEARCH_RUNS : SEARCH_RUNS;
    double seconds = 0;
    for (unsigned run = 1;; run++) {
        Examination *examination = examine_once(judging, request, false);
        const Evidence *evidence = &examination->evidence;
        bool passed = !examination->chosen && !evidence->trouble && !evidence->undecided &&
                      !examination->is_skipped && evidence->observation.reach == REACHED_RUN;
        seconds += evidence_outcome(evidence)->seconds;
        if (!passed || run == most || seconds > search_seconds) {
            return examination;
        }
        examination_delete(examination);
    }
}

/* Blocking launches hide some failures; then the last launch before it is the best that is known. */
static Examination *pin(Examination *first, Request request) {
    const JudgeContext *judging = first->evidence.judging;
    Failure *unpinned = &first->chosen->failure;
    if (first->chosen->oracle == &oracle_hang && !judging->goal->time_limit && !unpinned->reason) {
        double reached = event_seconds(first->chosen->event);
        request.time_limit = fmin(request.time_limit, expected_hang_seconds / 2 + 3 * reached);
    }
    Examination *pinned = examine_once(judging, request, true);
    if (pinned->finding != first->finding || !same_error(&pinned->chosen->failure, unpinned)) {
        examination_delete(pinned);
        return first;
    }
    frames_free(&pinned->chosen->failure.reported);
    pinned->chosen->failure.reported = unpinned->reported;
    unpinned->reported = (Frames){0};
    examination_delete(first);
    return pinned;
}

static Examination *examine_within(const JudgeContext *judging, Request request, double seconds) {
    request.time_limit = seconds;
    Examination *examination = search(judging, request);
    if (examination->finding != FOUND_GOAL && examination->finding != FOUND_OTHER) {
        examination->chosen = NULL;
    }
    const ObservedFailure *chosen = examination->chosen;
    bool surfaces_late = chosen && chosen->oracle->needs_pinning && chosen->launch;
    return surfaces_late && !evidence_is_modelled(&examination->evidence) ? pin(examination, request)
                                                                          : examination;
}

/* Whether a test ran out of time where it would not under ctest, which waits longer and has no probe. A
 * kernel that does not return is taken for a hang at once. */
static bool was_hurried(Examination *examination) {
    Evidence *evidence = &examination->evidence;
    const JudgeContext *judging = evidence->judging;
    if (!judging->rules.default_seconds || judging->goal->time_limit > 0 || judging->wanted == &oracle_hang ||
        evidence->observation.run.ending != ENDED_BY_TIME_LIMIT) {
        return false;
    }
    if (!judging->rules.seconds) {
        return !(examination->chosen && examination->chosen->failure.reason);
    }
    Evidence bare = evidence_further(evidence, SUBJECT_ORIGINAL,
                                     (Request){.program = evidence->request.program,
                                               .time_limit = judging->rules.seconds,
                                               .cancel = evidence->request.cancel});
    bool is_in_time = bare.observation.run.ending != ENDED_BY_TIME_LIMIT;
    evidence_free(&bare);
    return is_in_time;
}

Examination *examination_new(const JudgeContext *judging, Request request) {
    Examination *examination = examine_within(judging, request, first_time_limit(judging));
    if (was_hurried(examination)) {
        examination_delete(examination);
        examination =
            examine_within(judging, request, judging->rules.seconds + judging->rules.default_seconds);
    }
    return examination;
}

void examination_delete(Examination *examination) {
    if (examination) {
        error_free(&examination->why);
        observed_failures_free(&examination->sightings);
        evidence_free(&examination->evidence);
        strings_free(&examination->flags);
        strings_free(&examination->environment);
        free(examination);
    }
}
