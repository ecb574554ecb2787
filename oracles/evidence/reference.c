/* Fingerprints, and their comparison. A reproducer has no debug flags and may run on another kind of GPU,
 * and a run may have had no probe, so there only the parts that both sides know are compared. */
#include "oracles/evidence/reference.h"

#include "base/pattern.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/wording.h"
#include "oracles/judge/judge.h"

enum { REFERENCE_VERSION = 1 };

/* Stands for a failure that comes along with the kept one. */
static char *companion_key(const Failure *failure) {
    return string_format("%s %s %s", failure->error, failure->call ? failure->call : "",
                         failure->reason ? failure->reason : "");
}

void reference_anchor(Reference *reference, const char *role, const Program *original, const Frame *frame) {
    json_t *anchor = anchor_new(original, frame);
    if (anchor) {
        json_object_set_new(reference->notes, role, anchor);
    }
}

Reference reference_new(const Evidence *evidence, const ObservedFailures *sightings,
                        const ObservedFailure *chosen) {
    Reference reference = {
        .oracle = chosen->oracle, .failure = failure_copy(&chosen->failure), .notes = json_object()};
    array_each (sighting, sightings) {
        char *key = companion_key(&sighting->failure);
        if (sighting != chosen) {
            strings_add_new(sighting->order < chosen->order ? &reference.before : &reference.after, key);
        }
        free(key);
    }
    if (evidence->subject == SUBJECT_ORIGINAL) {
        const Program *original = evidence->request.program;
        json_t *names = json_object();
        names_remember(names, original, chosen->failure.kernel);
        names_remember(names, original, chosen->failure.reason);
        for (size_t index = 0; chosen->failure.phase == PHASE_BUILD && index < sightings->count; index++) {
            char *quoted = wording_extract("'.*'", sightings->items[index].failure.reason, 0);
            names_remember(names, original, quoted);
            free(quoted);
        }
        json_object_set_new(reference.notes, "names", names);
        reference_anchor(&reference, "site", original, failure_site(&chosen->failure));
        reference_anchor(&reference, "fault", original, &chosen->failure.fault);
        reference_anchor(&reference, "partner", original, &chosen->partner);
    }
    return reference;
}

void reference_free(Reference *reference) {
    failure_free(&reference->failure);
    json_decref(reference->notes);
    strings_free(&reference->before);
    strings_free(&reference->after);
    strings_free(&reference->flags);
    strings_free(&reference->environment);
    *reference = (Reference){0};
}

bool same_error(const Failure *left, const Failure *right) {
    int code = cuda_error_code(left->error);
    return code ? code == cuda_error_code(right->error) : string_equal(left->error, right->error);
}

static bool is_partly_known(const Evidence *evidence) {
    return evidence->subject == SUBJECT_REPRODUCER ||
           (evidence->request.probe && !evidence_is_watched(evidence));
}

/* What stands of an assertion's message without the words of its strings. The caller frees it. */
static char *without_strings(const char *message) {
    char *rest = pattern_replace("(static.assert(?:ion)? failed).*", message, "$1");
    string_set(&rest, pattern_replace("'[^']*'", rest, "''"));
    return rest;
}

/* --anonymize puts the word "text" in the strings that an assertion prints. */
static bool agrees_anonymized(const Evidence *evidence, const char *kept, const char *seen) {
    if (!pattern_search("(?:failed assertion|static.assert(?:ion)? failed).*'text'|static.assert.*: text$",
                        seen, NULL)) {
        return false;
    }
    char *before = without_strings(kept), *now = without_strings(seen);
    bool agrees =
        names_agree(json_object_get(evidence->kept->notes, "names"), evidence->request.program, before, now);
    free(now);
    free(before);
    return agrees;
}

static bool part_agrees(const Evidence *evidence, const char *kept, const char *seen) {
    if (!kept || !seen) {
        return kept == seen || is_partly_known(evidence);
    }
    return names_agree(json_object_get(evidence->kept->notes, "names"), evidence->request.program, kept,
                       seen) ||
           agrees_anonymized(evidence, kept, seen);
}

static bool keeps_statement(const Evidence *evidence, const char *role, const Frame *frame) {
    const json_t *anchor = json_object_get(evidence->kept->notes, role);
    return !anchor || evidence->subject == SUBJECT_REPRODUCER ||
           anchor_holds(anchor, evidence->request.program, frame);
}

static bool keeps_site(const Evidence *evidence, const Failure *seen) {
    const json_t *anchor = json_object_get(evidence->kept->notes, "site");
    return !anchor || is_partly_known(evidence) ||
           anchor_holds_stack(anchor, evidence->request.program, &seen->stack);
}

static const char *or_else(const char *string, const char *otherwise) {
    return string ? string : otherwise;
}

char *reference_difference(const Evidence *evidence, const ObservedFailure *sighting) {
    const Failure *kept = &evidence->kept->failure, *seen = &sighting->failure;
    if (!same_error(kept, seen)) {
        char *name = judge_short_name(seen->error);
        string_set(&name, string_format("fails with %s instead", name));
        return name;
    }
    /* nvcc runs its front end twice, and a cut may decide which of the two meets the error first. */
    if (sighting->oracle != &oracle_build_error && !part_agrees(evidence, kept->call, seen->call)) {
        return string_format("fails in %s instead", or_else(seen->call, "another call"));
    }
    bool any_kernel = !kept->kernel || json_get_flag(evidence->kept->notes, "any_kernel");
    if (!any_kernel && !part_agrees(evidence, kept->kernel, seen->kernel)) {
        return string_format("fails in %s instead", or_else(seen->kernel, "another kernel"));
    }
    if (!part_agrees(evidence, kept->reason, seen->reason)) {
        return string_format("fails for another reason: %s", or_else(seen->reason, "an unknown one"));
    }
    if (!keeps_site(evidence, seen) || !keeps_statement(evidence, "fault", &seen->fault) ||
        !keeps_statement(evidence, "partner", &sighting->partner)) {
        return string_copy("fails at another statement");
    }
    return NULL;
}

static bool has_companion(const Evidence *evidence, const Strings *companions, const char *key) {
    array_each (companion, companions) {
        if (part_agrees(evidence, *companion, key)) {
            return true;
        }
    }
    return false;
}

/* The kept error comes first, unless the user's pattern chose a later one. The errors after it must be the
 * original's, or mending it would not mend the candidate; but a reproducer has passed that test, and another
 * toolkit recovers from an error in other ways. */
static bool is_tolerated_by_build(const Evidence *evidence, const ObservedFailure *sighting,
                                  const ObservedFailure *found) {
    const Reference *kept = evidence->kept;
    bool later = !found || sighting > found;
    if (evidence->subject == SUBJECT_REPRODUCER) {
        return found && (later || evidence->judging->match);
    }
    Failure at_same_stage = sighting->failure;
    at_same_stage.call = kept->failure.call;
    char *key = companion_key(&at_same_stage);
    bool known = (later || evidence->judging->match) && has_companion(evidence, &kept->after, key);
    free(key);
    return known;
}

static bool is_tolerated(const Evidence *evidence, const ObservedFailure *sighting,
                         const ObservedFailure *found) {
    const Reference *kept = evidence->kept;
    if (sighting->oracle == &oracle_build_error && kept->oracle == &oracle_build_error) {
        return is_tolerated_by_build(evidence, sighting, found);
    }
    bool later = !found || sighting->order >= found->order;
    /* On another machine, libraries try and handle other things. */
    if (sighting->handled && (!found || evidence->subject == SUBJECT_REPRODUCER)) {
        return true;
    }
    /* A program that no longer stops at its error may meet it again. */
    if (later && cuda_error_code(kept->failure.error) && same_error(&kept->failure, &sighting->failure)) {
        return found != NULL;
    }
    char *key = companion_key(&sighting->failure);
    bool known = strings_have(&kept->before, key) || (later && strings_have(&kept->after, key));
    free(key);
    return known;
}

const ObservedFailure *reference_intruder(const Evidence *evidence, const ObservedFailures *sightings,
                                          const ObservedFailure *found) {
    array_each (sighting, sightings) {
        char *difference = reference_difference(evidence, sighting);
        bool intrudes = difference && !is_tolerated(evidence, sighting, found);
        free(difference);
        if (intrudes) {
            return sighting;
        }
    }
    return NULL;
}

json_t *reference_to_json(const Reference *reference) {
    return json_pack("{si ss so so so so so so sb sf}", "version", REFERENCE_VERSION, "oracle",
                     reference->oracle->name, "failure", failure_to_json(&reference->failure), "notes",
                     json_deep_copy(reference->notes), "before", json_strings(&reference->before), "after",
                     json_strings(&reference->after), "flags", json_strings(&reference->flags), "environment",
                     json_strings(&reference->environment), "exclusive", reference->exclusive, "time_limit",
                     reference->time_limit);
}

bool reference_from_json(const json_t *json, Reference *reference, Error *error) {
    *reference = (Reference){
        .oracle = oracle_named(json_get_string(json, "oracle")),
        .failure = failure_from_json(json_object_get(json, "failure")),
        .notes = json_deep_copy(json_object_get(json, "notes")),
        .before = json_strings_value(json_object_get(json, "before")),
        .after = json_strings_value(json_object_get(json, "after")),
        .flags = json_strings_value(json_object_get(json, "flags")),
        .environment = json_strings_value(json_object_get(json, "environment")),
        .exclusive = json_get_flag(json, "exclusive"),
        .time_limit = json_get_number(json, "time_limit"),
    };
    if (json_get_integer(json, "version") == REFERENCE_VERSION && reference->oracle &&
        reference->failure.error && json_is_object(reference->notes)) {
        return true;
    }
    reference_free(reference);
    return error_set(error,
                     "the record of the failure is damaged, or was written by another version of cured\n"
                     "  use the version that wrote it, or reduce the project again");
}
