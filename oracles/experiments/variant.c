#include "oracles/experiments/variant.h"

#include <math.h>

#include "oracles/injected/probe/events.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/nan.h"
#include "oracles/kinds/table.h"

enum { FEWEST_REPEATS = 2, MOST_REPEATS = 5 };
static const double repeat_seconds = 10, luck = 0.01;
/* A control gets no longer later on. */
static const double slack_seconds = 20, slack_factor = 10;

static const char duration_pattern[] =
    "(?i)[\\d.]+(e[-+]?\\d+)?\\s*([mnu]?s|\\xc2\\xb5s|\\w*sec\\w*|[gmt]i?b/s|[gmt]flop\\S*|cycles)(?!\\w)";

static bool equal_but_for_durations(const char *one, const char *other) {
    char *left = pattern_replace(duration_pattern, one ? one : "", ""),
         *right = pattern_replace(duration_pattern, other ? other : "", "");
    bool equal = string_equal(left, right);
    free(left);
    free(right);
    return equal;
}

Evidence baseline_evidence(const Baseline *baseline) {
    Evidence evidence = *baseline->evidence;
    evidence.trouble = evidence.undecided = NULL;
    evidence.request.cancel = baseline->cancel;
    evidence.request.program = baseline->program ? baseline->program : evidence.request.program;
    evidence.request.exclusive = program_is_bare(evidence.request.program);
    return evidence;
}

static VariantEffect compare_failures(const Failure *wrong, const char *usual, Evidence *run) {
    ObservedFailures failures = oracles_find(run, &oracle_wrong_result);
    VariantEffect effect = evidence_failed(run) ? VARIANT_BREAKS : VARIANT_MENDS;
    bool has_fault = false;
    array_each (observed, &failures) {
        const Failure *seen = &observed->failure;
        has_fault = has_fault || observed->oracle == &oracle_kernel_fault;
        if (observed->oracle == &oracle_wrong_result && !has_fault) {
            effect = string_equal(seen->reason, wrong->reason) &&
                             equal_but_for_durations(seen->message, wrong->message)
                         ? VARIANT_SAME
                         : VARIANT_CHANGES;
        } else if (effect == VARIANT_MENDS && !observed->handled) {
            effect = VARIANT_BREAKS;
        }
    }
    observed_failures_free(&failures);
    /* No tolerance is exceeded by a NaN. */
    return effect == VARIANT_MENDS && nan_count(evidence_output(run)) > nan_count(usual) ? VARIANT_CHANGES
                                                                                         : effect;
}

static VariantEffect compare_outputs(const char *usual, const Evidence *run) {
    const char *output = evidence_output(run);
    return evidence_failed(run)                     ? VARIANT_BREAKS
           : string_equal(usual, output)            ? VARIANT_SAME
           : equal_but_for_durations(usual, output) ? VARIANT_CHANGES
                                                    : VARIANT_MENDS;
}

static Strings with_words(const Strings *base, const char *words) {
    Strings list = strings_copy(base), more = strings_split(words ? words : "", " ");
    strings_extend(&list, &more);
    strings_free(&more);
    return list;
}

/* With more registers, a kernel might not be launched in its largest blocks. */
static void hasten(const Baseline *baseline, Request *request, Strings *environment, Strings *flags) {
    double seconds = evidence_outcome(baseline->evidence)->seconds;
    request->may_be_warm = true;
    request->busy_limit = 2 + 2 * seconds;
    strings_add(flags, "-maxrregcount=64");
    strings_add(environment, BLOCKING_LAUNCHES);
    strings_add(environment, CONNECTIONS_VARIABLE "=1");
    strings_take(environment, string_format(EVENTS_PATIENCE_VARIABLE "=%.0f", 250 + 1000 * seconds));
}

Evidence variant_run(const Baseline *baseline, const char *flags, const char *variables) {
    Request request = baseline_evidence(baseline).request;
    Strings all_flags = with_words(request.flags, flags),
            environment = with_words(request.environment, variables);
    request.flags = &all_flags;
    request.environment = &environment;
    request.time_limit = slack_seconds + slack_factor * evidence_outcome(baseline->evidence)->seconds;
    if (baseline->is_hasty) {
        request.choice = variables;
        hasten(baseline, &request, &environment, &all_flags);
    }
    Evidence run = {.context = baseline->evidence->context, .input = INPUT_CONTROL, .request = request};
    evidence_gather(&run);
    run.request.flags = run.request.environment = NULL;
    strings_free(&all_flags);
    strings_free(&environment);
    return run;
}

/* `output` may be NULL. */
static VariantEffect run_once(const Baseline *baseline, const char *flags, const char *variables,
                              char **output) {
    Evidence run = variant_run(baseline, flags, variables);
    Ending ending = evidence_outcome(&run)->ending;
    VariantEffect effect =
        run.trouble || (ending != ENDED_BY_EXIT && ending != ENDED_BY_SIGNAL) ? VARIANT_UNKNOWN
        : run.observation.reach != REACHED_RUN                                ? VARIANT_BREAKS
        : baseline->wrong
            ? compare_failures(&baseline->wrong->failure, evidence_output(baseline->evidence), &run)
            : compare_outputs(evidence_output(baseline->evidence), &run);
    if (run.observation.run.refused && effect != VARIANT_SAME) {
        effect = VARIANT_UNKNOWN;
    }
    if (output) {
        *output = string_copy(evidence_output(&run));
    }
    evidence_free(&run);
    return effect;
}

VariantEffect variant_try(const Baseline *baseline, const char *flags, const char *variables) {
    char *first = NULL;
    VariantEffect effect = run_once(baseline, flags, variables, &first);
    for (unsigned run = 1; effect == VARIANT_MENDS && run < baseline->proof_runs; run++) {
        char *again = NULL;
        effect = run_once(baseline, flags, variables, &again);
        if (effect == VARIANT_SAME ||
            (effect == VARIANT_MENDS && !baseline->wrong && !string_equal(first, again))) {
            effect = VARIANT_CHANGES;
        }
        free(again);
    }
    free(first);
    return effect;
}

VariantEffect baseline_repeat(Baseline *baseline) {
    double affordable = repeat_seconds / fmax(evidence_outcome(baseline->evidence)->seconds, 0.1);
    unsigned runs = (unsigned)fmax(FEWEST_REPEATS, fmin(affordable, MOST_REPEATS)), passes = 0;
    VariantEffect all = VARIANT_SAME;
    for (unsigned run = 0; run < runs && all != VARIANT_UNKNOWN; run++) {
        VariantEffect effect = run_once(baseline, NULL, NULL, NULL);
        passes += effect == VARIANT_MENDS;
        all = effect == VARIANT_SAME ? all : effect == VARIANT_UNKNOWN ? effect : VARIANT_CHANGES;
    }
    /* By Laplace's rule, with the first run. */
    double chance_to_pass = (passes + 1.0) / (runs + 3);
    baseline->proof_runs = (unsigned)ceil(log(luck) / log(chance_to_pass));
    baseline->is_rare = passes == runs;
    return all;
}

const char *variant_effect_words(const Baseline *baseline, VariantEffect effect) {
    static const char *const words[][2] = {
        [VARIANT_SAME] = {"fails in the same way", "prints the same"},
        [VARIANT_CHANGES] = {"fails with another result, or only at times", "does not repeat"},
        [VARIANT_MENDS] = {"passes", "prints something else"},
        [VARIANT_BREAKS] = {"does not build, or fails in another way", "does not build, or fails"},
        [VARIANT_UNKNOWN] = {"could not run to its end", "could not run to its end"},
    };
    return words[effect][!baseline->wrong];
}
