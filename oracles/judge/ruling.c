/* The checks are ordered by cost: what the first run shows, then further runs, then further builds. */
#include "oracles/judge/ruling.h"

#include "oracles/control/control.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/diagnostics.h"
#include "oracles/evidence/wording.h"
#include "oracles/judge/inconclusive.h"
#include "oracles/judge/stored.h"
#include "oracles/kinds/table.h"
#include "oracles/same_bug/fingerprint.h"
#include "oracles/same_bug/invariants.h"

static Verdict ruled(Ruling ruling, char *detail) {
    return (Verdict){.ruling = ruling, .detail = detail};
}

static const ObservedFailure *find_kept(const Evidence *evidence, const ObservedFailures *failures,
                                        JudgeDepth depth) {
    array_each (observed, failures) {
        char *difference = depth == DEPTH_ERROR ? NULL : reference_difference(evidence, observed);
        bool same = !difference && same_error(&evidence->kept->failure, &observed->failure);
        free(difference);
        if (same) {
            return observed;
        }
    }
    return NULL;
}

static Verdict rule_on_other(const Evidence *evidence, const ObservedFailure *other) {
    char *why_undecided = inconclusive_failure(evidence, other);
    if (!why_undecided) {
        return ruled(RULED_DIFFERENT, reference_difference(evidence, other));
    }
    bool machines = cuda_error_class(cuda_error_code(other->failure.error)) == ERROR_OF_MACHINE;
    return ruled(machines ? RULED_NOTHING : RULED_UNDECIDED, why_undecided);
}

static bool script_did_not_build(const Evidence *evidence) {
    ObservedFailures errors = {0};
    bool broken = evidence->input == INPUT_REPRODUCER && !trace_first(evidence, "start") &&
                  !strstr(evidence_output(evidence), "========= COMPUTE-SANITIZER") &&
                  diagnostics_find(evidence, evidence_output(evidence), &oracle_build_error, "", &errors);
    observed_failures_free(&errors);
    return broken;
}

static Verdict rule_on_absence(const Evidence *evidence, const ObservedFailures *failures) {
    const Oracle *oracle = evidence->kept->oracle;
    bool failed = evidence_failed(evidence) && oracle->trial != TRIAL_SCRIPT;
    const ObservedFailure *other = reference_intruder(evidence, failures, NULL);
    if (failed && oracle->trial == TRIAL_RUN && script_did_not_build(evidence)) {
        return ruled(RULED_BROKEN, string_copy("does not build"));
    }
    if (other) {
        return rule_on_other(evidence, other);
    }
    /* While reducing, a clean run on the model is as good as a pass: it is not kept either way. */
    bool final = evidence->input == INPUT_REPRODUCER;
    if (final || evidence->undecided || trace_first(evidence, "unmodelled")) {
        char *why_undecided = inconclusive_pass(evidence, oracle, &evidence->kept->failure);
        if (why_undecided) {
            return ruled(RULED_UNDECIDED, why_undecided);
        }
    }
    if (failed && trace_first(evidence, "stale")) {
        return ruled(RULED_UNDECIDED,
                     string_copy("fails after reading what a skipped kernel would have written"));
    }
    return failed ? ruled(RULED_DIFFERENT, string_copy("fails in another way")) : ruled(RULED_PASSES, NULL);
}

static char *output_reject_reason(const Evidence *evidence, const ObservedFailure *observed,
                                  JudgeDepth depth) {
    const Pattern *match = evidence->context->match;
    if (match && !pattern_find(match, evidence_output(evidence), NULL)) {
        return string_copy("its output no longer matches");
    }
    /* With blocking launches a check may come early enough that would not otherwise. */
    bool must_tell =
        evidence->input == INPUT_REPRODUCER && (depth == DEPTH_ERROR || !launches_block(evidence));
    if (must_tell && (observed->silent || !evidence_failed(evidence))) {
        return string_copy(observed->silent ? "has the error, but does not print it" : "exits with status 0");
    }
    return NULL;
}

/* The kept failure as this reproducer has it. */
static json_t *restate(const Evidence *evidence, const ObservedFailures *failures,
                       const ObservedFailure *observed) {
    const Reference *kept = evidence->kept;
    const Failure *seen = &observed->failure;
    Reference own = reference_new(evidence, failures, observed);
    failure_free(&own.failure);
    own.failure = (Failure){
        .error = string_copy(seen->error),
        .call = string_copy(seen->call ? seen->call : kept->failure.call),
        .kernel = kept->notes.any_kernel ? NULL : string_copy(seen->kernel),
        .reason = string_copy(seen->reason),
        .phase = kept->failure.phase,
        .repeats = kept->failure.repeats,
        .time_limit = kept->failure.time_limit,
    };
    own.environment = strings_copy(&kept->environment);
    own.exclusive = kept->exclusive;
    own.time_limit = kept->time_limit;
    json_t *saved = reference_to_json(&own);
    reference_free(&own);
    return saved;
}

static Verdict rule_on_presence(Evidence *evidence, const ObservedFailures *failures,
                                const ObservedFailure *observed, JudgeDepth depth) {
    char *why_undecided = inconclusive_failure(evidence, observed);
    if (why_undecided) {
        return ruled(RULED_UNDECIDED, why_undecided);
    }
    const ObservedFailure *other =
        depth == DEPTH_ERROR ? NULL : reference_intruder(evidence, failures, observed);
    if (other) {
        bool is_diagnostic = other->oracle == &oracle_build_error && other->failure.reason;
        char *name = is_diagnostic ? string_format("\"%s\"", other->failure.reason)
                                   : oracle_short_name(other->failure.error);
        string_set(&name, string_format("also fails with %s, as the original does not", name));
        return ruled(RULED_DIFFERENT, name);
    }
    char *rejection = output_reject_reason(evidence, observed, depth);
    if (!rejection && depth == DEPTH_SAME_BUG) {
        rejection = invariants_reject_reason(evidence, observed);
    }
    if (!rejection && evidence->unconfirmed) {
        invariants_confirm(evidence, observed, evidence->unconfirmed);
    }
    Verdict verdict = ruled(rejection ? RULED_DIFFERENT : RULED_SAME, rejection);
    verdict.silent = !rejection && observed->silent;
    if (!rejection && evidence->input == INPUT_REPRODUCER) {
        verdict.saved = restate(evidence, failures, observed);
    }
    return verdict;
}

static Verdict rule_on_failed_build(const Evidence *evidence) {
    char *first =
        wording_extract("(?m)^.*(?:error|undefined reference).{0,200}", evidence_output(evidence), 0);
    char *detail = first ? string_format("does not build: %s", first) : string_copy("does not build");
    free(first);
    return ruled(RULED_BROKEN, detail);
}

static Verdict rule(Evidence *evidence, JudgeDepth depth) {
    const Oracle *oracle = evidence->kept->oracle;
    Ending ending = evidence_outcome(evidence)->ending;
    if (evidence->observation.reach == REACHED_FAILED_BUILD &&
        (ending == ENDED_BY_TIME_LIMIT || ending == ENDED_BY_MEMORY_LIMIT)) {
        return (Verdict){.ruling = RULED_UNDECIDED,
                         .at_limit = true,
                         .detail = string_copy("its compiler was stopped at a limit")};
    }
    if (evidence->observation.reach == REACHED_FAILED_BUILD && oracle->trial != TRIAL_BUILD) {
        return rule_on_failed_build(evidence);
    }
    char *why_undecided = inconclusive_ending(evidence);
    if (why_undecided) {
        /* A candidate that runs wild is refused, but a compiler that is stopped has said nothing. */
        bool ran = evidence->input != INPUT_REPRODUCER && evidence->observation.reach == REACHED_RUN;
        return ruled(ran ? RULED_DIFFERENT : RULED_UNDECIDED, why_undecided);
    }
    ObservedFailures failures = oracles_find(evidence, oracle);
    const ObservedFailure *observed = find_kept(evidence, &failures, depth);
    Verdict verdict = observed ? rule_on_presence(evidence, &failures, observed, depth)
                               : rule_on_absence(evidence, &failures);
    observed_failures_free(&failures);
    return verdict;
}

Verdict judge_run(Evidence *evidence, JudgeDepth depth) {
    const Control *control = &evidence->context->goal->control;
    /* A patch takes a build of its own, which a glance should not wait for afterwards. */
    if (control->is_compared && evidence->input == INPUT_CANDIDATE &&
        (!evidence->is_glance || control->patch)) {
        control_gather_beside(evidence);
    } else {
        evidence_gather(evidence);
    }
    Verdict verdict = evidence->trouble ? (Verdict){0} : rule(evidence, depth);
    if (evidence->trouble) {
        verdict_free(&verdict);
        verdict = ruled(RULED_NOTHING, string_copy(evidence->trouble));
    }
    return verdict;
}
