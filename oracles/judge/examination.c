/* Runs a Program until it shows the failure that was asked for, or until that is unlikely. */
#include "oracles/judge/examination.h"

#include <math.h>

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/judge/inconclusive.h"
#include "oracles/kinds/host_signal.h"
#include "oracles/kinds/nan.h"
#include "oracles/kinds/sanitizer_finding.h"
#include "oracles/kinds/table.h"
#include "oracles/same_bug/fingerprint.h"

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

static double first_time_limit(const JudgeContext *context) {
    if (context->remade_seconds > 0 && context->goal->time_limit <= 0) {
        return context->remade_seconds;
    }
    double own = context->rules.seconds;
    double limit = context->goal->time_limit > 0     ? context->goal->time_limit
                   : context->wanted == &oracle_hang ? expected_hang_seconds
                   : own > 0                         ? own
                   : context->wanted                 ? named_seconds
                                                     : unnamed_seconds;
    return own > 0 ? fmin(own, limit) : limit;
}

/* Thrust also throws errors that no call returned. Its what() ends with their name and message. */
static bool throws_wanted_error(const Evidence *evidence, const ObservedFailure *observed) {
    int code = evidence->context->wanted_code;
    if (!code || !cuda_error_message(code) ||
        (observed->oracle != &oracle_signal && observed->oracle != &oracle_wrong_result)) {
        return false;
    }
    char *name = cuda_error_name(code, false),
         *words = string_format("%s: %s", name, cuda_error_message(code));
    const char *message = observed->failure.message ? observed->failure.message : "";
    bool throws = strstr(string_starts(message, EXCEPTION_UNCAUGHT) ? evidence_output(evidence) : message,
                         words) != NULL;
    free(words);
    free(name);
    return throws;
}

static bool is_wanted(const Evidence *evidence, const ObservedFailure *observed) {
    const JudgeContext *context = evidence->context;
    bool same_code = !context->wanted_code ||
                     error_codes_agree(context->wanted_code, cuda_error_code(observed->failure.error));
    const char *signal = context->wanted == &oracle_signal ? signal_for_spelling(context->goal->error) : NULL;
    bool same_signal = !signal || string_equal(signal, observed->failure.call);
    /* A program that gives up over a library's status has found its result wrong. */
    bool is_told_status = (observed->failure.traits & TRAIT_LIBRARY_RESULT) && observed->received;
    return !context->wanted || (context->wanted == observed->oracle && same_code && same_signal) ||
           (context->wanted == &oracle_wrong_result && is_told_status) ||
           (context->wanted == &oracle_nan && nan_is_asserted(observed)) ||
           throws_wanted_error(evidence, observed);
}

/* The first failure that was asked for, else the first of any kind, or NULL. Sound programs have mild races,
 * so any other goes before those. */
static ObservedFailure *choose(const Evidence *evidence, ObservedFailures *failures) {
    ObservedFailure *mild = NULL, *other = NULL;
    array_each (observed, failures) {
        bool is_asked_for = !observed->handled && is_wanted(evidence, observed);
        if (is_asked_for && !finding_is_mild_race(observed)) {
            return observed;
        }
        mild = mild || !is_asked_for ? mild : observed;
        other = other || observed->handled ? other : observed;
    }
    return mild ? mild : other;
}

static Finding undecided(char *why_undecided, Error *why) {
    error_set(why, "%s", why_undecided);
    free(why_undecided);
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
    const JudgeContext *context = evidence->context;
    char *why_undecided = inconclusive_pass(evidence, context->wanted, NULL);
    /* A program that cannot write its output may give up before it comes to its bug. A bare command has
     * passed once unconfined. */
    if (!why_undecided && evidence->request.trial == TRIAL_RUN && evidence->request.program->sources.count) {
        why_undecided = inconclusive_refusal(evidence, "passes");
    }
    if (why_undecided) {
        return undecided(why_undecided, why);
    }
    Trial trial = evidence->request.trial;
    if (trial == TRIAL_SCRIPT) {
        char *output = string_trim(evidence_output(evidence));
        error_set(why, "the test exits with status %d on the project as it is, where it must exit with 0%s%s",
                  evidence_outcome(evidence)->status, *output ? "\n  " : "", output);
        free(output);
    } else if (context->match && trial == TRIAL_RUN) {
        error_set(why, "the program's output does not match %s", context->goal->match);
    } else {
        error_set(why, trial == TRIAL_BUILD ? "the build succeeds" : "the program passes");
    }
    return FOUND_NOTHING;
}

static Finding weigh(Examination *examination, Error *why) {
    Evidence *evidence = &examination->evidence;
    const JudgeContext *context = evidence->context;
    const ObservedFailure *chosen = examination->chosen;
    if (!chosen) {
        return explain_nothing(evidence, why);
    }
    char *why_undecided = inconclusive_failure(evidence, chosen);
    if (why_undecided || (evidence->undecided && !is_wanted(evidence, chosen))) {
        return undecided(why_undecided ? why_undecided : string_copy(evidence->undecided), why);
    }
    bool is_overdue = context->rules.seconds > 0 && evidence->request.time_limit >= context->rules.seconds;
    if (chosen->oracle == &oracle_hang && chosen->failure.reason && context->wanted != &oracle_hang &&
        !is_overdue) {
        return undecided(string_format("the program was still at work after %.0f s\n  give it longer with "
                                       "--timeout; if it never ends, use --error=hang",
                                       evidence->request.time_limit),
                         why);
    }
    if (!is_wanted(evidence, chosen)) {
        return FOUND_OTHER;
    }
    if (context->match && !pattern_find(context->match, evidence_output(evidence), NULL)) {
        error_set(why, "the failing output does not match %s", context->goal->match);
        return FOUND_OTHER;
    }
    return FOUND_GOAL;
}

/* A test that passes may provoke an error in order to check it. */
static void excuse_checked_errors(const Evidence *evidence, ObservedFailures *failures) {
    const JudgeContext *context = evidence->context;
    array_each (observed, failures) {
        int code = cuda_error_code(observed->failure.error);
        if (code && context->is_test && !evidence_failed(evidence)) {
            observed->handled =
                !error_codes_agree(code, context->wanted_code) && (observed->received || !observed->event);
        }
    }
}

static Finding look(Examination *examination, Error *why) {
    Evidence *evidence = &examination->evidence;
    const JudgeContext *context = evidence->context;
    evidence_gather(evidence);
    if (!evidence->trouble) {
        if (evidence->observation.reach == REACHED_FAILED_BUILD && evidence->request.trial != TRIAL_BUILD) {
            char *limit = inconclusive_ending(evidence);
            return limit ? undecided(limit, why) : explain_failed_build(evidence, why);
        }
        examination->is_skipped = test_rules_skip(&context->rules, &evidence->observation.run);
        if (examination->is_skipped) {
            error_set(why, "the test is skipped");
            return FOUND_NOTHING;
        }
        char *why_undecided = inconclusive_ending(evidence);
        if (why_undecided) {
            return undecided(why_undecided, why);
        }
        examination->failures = oracles_find(evidence, context->wanted);
        excuse_checked_errors(evidence, &examination->failures);
        if (context->wanted != &oracle_wrong_result && evidence->request.trial == TRIAL_RUN &&
            !choose(evidence, &examination->failures)) {
            oracles_add(evidence, WATCHED_LAST, &examination->failures);
        }
        examination->chosen = choose(evidence, &examination->failures);
    }
    return evidence->trouble ? undecided(string_copy(evidence->trouble), why) : weigh(examination, why);
}

static Examination *examine_once(const JudgeContext *context, Request request, bool blocking) {
    Examination *examination = memory_new(sizeof *examination);
    if (blocking) {
        strings_add(&examination->environment, BLOCKING_LAUNCHES);
    }
    if (context->wanted && context->wanted->attention == WATCHED_ON_REQUEST) {
        strings_add(&examination->flags, SANITIZER_BUILD_FLAG);
    }
    request.flags = &examination->flags;
    request.environment = &examination->environment;
    examination->evidence = (Evidence){.context = context, .input = INPUT_ORIGINAL, .request = request};
    examination->finding = look(examination, &examination->why);
    return examination;
}

/* A failure that is asked for may be flaky. */
static Examination *search(const JudgeContext *context, Request request) {
    bool asked =
        (context->wanted || context->match) && request.trial != TRIAL_BUILD && !context->remade_seconds;
    bool sanitized = context->wanted && context->wanted->attention == WATCHED_ON_REQUEST;
    unsigned most = !asked ? 1 : sanitized ? SANITIZED_SEARCH_RUNS : SEARCH_RUNS;
    double seconds = 0;
    for (unsigned run = 1;; run++) {
        Examination *examination = examine_once(context, request, false);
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
    const JudgeContext *context = first->evidence.context;
    Failure *unpinned = &first->chosen->failure;
    if (first->chosen->oracle == &oracle_hang && !context->goal->time_limit && !unpinned->reason) {
        double reached = event_seconds(first->chosen->event);
        request.time_limit = fmin(request.time_limit, expected_hang_seconds / 2 + 3 * reached);
    }
    Examination *pinned = examine_once(context, request, true);
    if (pinned->finding != first->finding || !same_error(&pinned->chosen->failure, unpinned)) {
        examination_delete(pinned);
        return first;
    }
    frames_free(&pinned->chosen->failure.reported);
    pinned->chosen->failure.reported = unpinned->reported;
    frames_free(&pinned->chosen->failure.python_reported);
    pinned->chosen->failure.python_reported = unpinned->python_reported;
    unpinned->reported = unpinned->python_reported = (Frames){0};
    examination_delete(first);
    return pinned;
}

static Examination *examine_within(const JudgeContext *context, Request request, double seconds) {
    request.time_limit = seconds;
    Examination *examination = search(context, request);
    if (examination->finding != FOUND_GOAL && examination->finding != FOUND_OTHER) {
        examination->chosen = NULL;
    }
    const ObservedFailure *chosen = examination->chosen;
    bool surfaces_late =
        chosen && chosen->oracle->needs_pinning && (chosen->launch || chosen->failure.launch_count);
    return surfaces_late && !evidence_is_modelled(&examination->evidence) ? pin(examination, request)
                                                                          : examination;
}

/* Whether a test ran out of time where it would not under ctest, which waits longer and has no probe. A
 * kernel that does not return is taken for a hang at once. */
static bool was_hurried(Examination *examination) {
    Evidence *evidence = &examination->evidence;
    const JudgeContext *context = evidence->context;
    if (!context->rules.default_seconds || context->goal->time_limit > 0 || context->wanted == &oracle_hang ||
        evidence->observation.run.ending != ENDED_BY_TIME_LIMIT) {
        return false;
    }
    if (!context->rules.seconds) {
        return !(examination->chosen && examination->chosen->failure.reason);
    }
    Evidence bare = evidence_further(evidence, INPUT_ORIGINAL,
                                     (Request){.program = evidence->request.program,
                                               .time_limit = context->rules.seconds,
                                               .cancel = evidence->request.cancel});
    bool is_in_time = bare.observation.run.ending != ENDED_BY_TIME_LIMIT;
    evidence_free(&bare);
    return is_in_time;
}

Examination *examination_new(const JudgeContext *context, Request request) {
    Examination *examination = examine_within(context, request, first_time_limit(context));
    if (was_hurried(examination)) {
        examination_delete(examination);
        examination =
            examine_within(context, request, context->rules.seconds + context->rules.default_seconds);
    }
    return examination;
}

bool examination_choose(Examination *examination, FailureTest fits, const void *context) {
    array_each (observed, &examination->failures) {
        if (fits(context, &observed->failure)) {
            examination->chosen = observed;
            return true;
        }
    }
    return false;
}

void examination_delete(Examination *examination) {
    if (examination) {
        error_free(&examination->why);
        observed_failures_free(&examination->failures);
        evidence_free(&examination->evidence);
        strings_free(&examination->flags);
        strings_free(&examination->environment);
        free(examination);
    }
}
