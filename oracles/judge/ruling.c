/* The checks are ordered by cost: what the first run shows, then further runs, then further builds. */
#include "oracles/judge/ruling.h"

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/diagnostics.h"
#include "oracles/evidence/wording.h"
#include "oracles/judge/inconclusive.h"
#include "oracles/same_bug/control.h"
#include "oracles/same_bug/pointers.h"

static Verdict ruled(Ruling ruling, char *detail) {
    return (Verdict){.ruling = ruling, .detail = detail};
}

static const ObservedFailure *find_kept(const Evidence *evidence, const ObservedFailures *sightings,
                                        JudgeDepth depth) {
    array_each (sighting, sightings) {
        char *difference = depth == DEPTH_ERROR ? NULL : reference_difference(evidence, sighting);
        bool same = !difference && same_error(&evidence->kept->failure, &sighting->failure);
        free(difference);
        if (same) {
            return sighting;
        }
    }
    return NULL;
}

static Verdict rule_on_other(const Evidence *evidence, const ObservedFailure *other) {
    char *doubt = doubt_of_sighting(evidence, other);
    if (!doubt) {
        return ruled(RULED_DIFFERENT, reference_difference(evidence, other));
    }
    bool machines = cuda_error_class(cuda_error_code(other->failure.error)) == ERROR_OF_MACHINE;
    return ruled(machines ? RULED_NOTHING : RULED_UNDECIDED, doubt);
}

static bool script_did_not_build(const Evidence *evidence) {
    ObservedFailures errors = {0};
    bool broken = evidence->subject == SUBJECT_REPRODUCER && !trace_first(evidence, "start") &&
                  diagnostics_find(evidence, evidence_output(evidence), &oracle_build_error, "", &errors);
    observed_failures_free(&errors);
    return broken;
}

static Verdict rule_on_absence(const Evidence *evidence, const ObservedFailures *sightings) {
    const Oracle *oracle = evidence->kept->oracle;
    bool failed = evidence_failed(evidence) && oracle->trial != TRIAL_SCRIPT;
    const ObservedFailure *other = reference_intruder(evidence, sightings, NULL);
    if (failed && oracle->trial == TRIAL_RUN && script_did_not_build(evidence)) {
        return ruled(RULED_BROKEN, string_copy("does not build"));
    }
    if (other) {
        return rule_on_other(evidence, other);
    }
    /* While reducing, a clean run on the model is as good as a pass: it is not kept either way. */
    bool final = evidence->subject == SUBJECT_REPRODUCER;
    if (final || evidence->undecided || trace_first(evidence, "unmodelled")) {
        char *doubt = doubt_of_silence(evidence, oracle);
        if (doubt) {
            return ruled(RULED_UNDECIDED, doubt);
        }
    }
    if (failed && trace_first(evidence, "stale")) {
        return ruled(RULED_UNDECIDED,
                     string_copy("fails after reading what a skipped kernel would have written"));
    }
    return failed ? ruled(RULED_DIFFERENT, string_copy("fails in another way")) : ruled(RULED_PASSES, NULL);
}

static char *object_to_output(const Evidence *evidence, const ObservedFailure *sighting, JudgeDepth depth) {
    const Pattern *match = evidence->judging->match;
    if (match && !pattern_find(match, evidence_output(evidence), NULL)) {
        return string_copy("its output no longer matches");
    }
    /* With blocking launches a check may come early enough that would not otherwise. */
    bool must_tell =
        evidence->subject == SUBJECT_REPRODUCER && (depth == DEPTH_ERROR || !launches_block(evidence));
    if (must_tell && (sighting->silent || !evidence_failed(evidence))) {
        return string_copy(sighting->silent ? "has the error, but does not print it" : "exits with status 0");
    }
    return NULL;
}

static char *object_to_bug(Evidence *evidence, const ObservedFailure *sighting) {
    const Reference *kept = evidence->kept;
    char *objection = pointers_object(json_object_get(kept->notes, "pointers"), evidence, sighting);
    if (!objection && kept->oracle->object) {
        objection = kept->oracle->object(evidence, sighting);
    }
    if (!objection && control_is_set(&evidence->judging->goal->control)) {
        objection = control_object(evidence, kept->oracle, kept->failure.repeats ? kept->failure.repeats : 1);
    }
    return objection;
}

/* The kept failure as this reproducer has it. */
static json_t *restate(const Evidence *evidence, const ObservedFailures *sightings,
                       const ObservedFailure *sighting) {
    const Reference *kept = evidence->kept;
    const Failure *seen = &sighting->failure;
    Reference own = reference_new(evidence, sightings, sighting);
    failure_free(&own.failure);
    own.failure = (Failure){
        .error = string_copy(seen->error),
        .call = string_copy(seen->call ? seen->call : kept->failure.call),
        .kernel = json_get_flag(kept->notes, "any_kernel") ? NULL : string_copy(seen->kernel),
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

static Verdict rule_on_presence(Evidence *evidence, const ObservedFailures *sightings,
                                const ObservedFailure *sighting, JudgeDepth depth) {
    char *doubt = doubt_of_sighting(evidence, sighting);
    if (doubt) {
        return ruled(RULED_UNDECIDED, doubt);
    }
    const ObservedFailure *other =
        depth == DEPTH_ERROR ? NULL : reference_intruder(evidence, sightings, sighting);
    if (other) {
        bool is_diagnostic = other->oracle == &oracle_build_error && other->failure.reason;
        char *name = is_diagnostic ? string_format("\"%s\"", other->failure.reason)
                                   : judge_short_name(other->failure.error);
        string_set(&name, string_format("also fails with %s, as the original does not", name));
        return ruled(RULED_DIFFERENT, name);
    }
    char *objection = object_to_output(evidence, sighting, depth);
    if (!objection && depth == DEPTH_SAME_BUG) {
        objection = object_to_bug(evidence, sighting);
    }
    Verdict verdict = ruled(objection ? RULED_DIFFERENT : RULED_SAME, objection);
    verdict.silent = !objection && sighting->silent;
    if (!objection && evidence->subject == SUBJECT_REPRODUCER) {
        verdict.saved = restate(evidence, sightings, sighting);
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
    char *doubt = doubt_of_ending(evidence);
    if (doubt) {
        /* A candidate that runs wild is refused, but a compiler that is stopped has said nothing. */
        bool ran = evidence->subject != SUBJECT_REPRODUCER && evidence->observation.reach == REACHED_RUN;
        return ruled(ran ? RULED_DIFFERENT : RULED_UNDECIDED, doubt);
    }
    ObservedFailures sightings = oracles_find(evidence, oracle);
    const ObservedFailure *sighting = find_kept(evidence, &sightings, depth);
    Verdict verdict = sighting ? rule_on_presence(evidence, &sightings, sighting, depth)
                               : rule_on_absence(evidence, &sightings);
    observed_failures_free(&sightings);
    return verdict;
}

Verdict hear(Evidence *evidence, JudgeDepth depth) {
    evidence_gather(evidence);
    Verdict verdict = evidence->trouble ? (Verdict){0} : rule(evidence, depth);
    if (evidence->trouble) {
        verdict_free(&verdict);
        verdict = ruled(RULED_NOTHING, string_copy(evidence->trouble));
    }
    return verdict;
}

void verdict_free(Verdict *verdict) {
    free(verdict->detail);
    free(verdict->output);
    json_decref(verdict->saved);
    *verdict = (Verdict){0};
}
