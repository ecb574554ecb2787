/* A build that is refused. It is identified by the stage, the diagnostic without its numbers, and the
 * statement that the diagnostic points at. */
#include "oracles/diagnostics.h"
#include "oracles/reference.h"
#include "oracles/unresolved.h"
#include "oracles/validity.h"
#include "oracles/wording.h"

static bool has_crash(const Sightings *sightings) {
    array_each (sighting, sightings) {
        if (sighting->oracle == &oracle_compiler_crash) {
            return true;
        }
    }
    return false;
}

static void add_last_line(const Evidence *evidence, Sightings *out) {
    Failure *failure = &sightings_add(out, &oracle_build_error, "build-error", PHASE_BUILD)->failure;
    failure->message = wording_extract("(\\S.*)\\s*\\z", evidence_output(evidence), 1);
    failure->reason = wording_shape(failure->message ? failure->message : "no message");
}

/* With several errors, the user's pattern says which one is meant. */
static void prefer_matching(const Pattern *match, Sightings *sightings, size_t first) {
    for (size_t index = first; match && index < sightings->count; index++) {
        Sighting sighting = sightings->items[index];
        if (sighting.failure.message && pattern_find(match, sighting.failure.message, NULL)) {
            array_remove(sightings, index);
            array_insert(sightings, first, sighting);
            return;
        }
    }
}

static void find(Evidence *evidence, Sightings *out) {
    size_t first = out->count;
    if (!evidence_failed(evidence) || has_crash(out)) {
        return;
    }
    if (!diagnostics_find(evidence, evidence_output(evidence), &oracle_build_error, "build-error", out)) {
        add_last_line(evidence, out);
    }
    prefer_matching(evidence->court->match, out, first);
    for (size_t index = first; index < out->count; index++) {
        out->items[index].failure.call = string_copy(evidence->observation.failed_tool);
        out->items[index].failure.step = string_copy(evidence->observation.failed_step);
    }
}

static bool adopt(Evidence *evidence, const Sighting *sighting, Reference *kept, Error *error) {
    const char *linkage = unresolved_linkage(evidence->request.program, &sighting->failure);
    if (linkage) {
        json_object_set_new(kept->notes, "linkage", json_string(linkage));
    }
    return validity_adopt(evidence, sighting, kept, error);
}

static char *object(Evidence *evidence, const Sighting *sighting) {
    const char *before = json_get_string(evidence->kept->notes, "linkage");
    const char *now = before ? unresolved_linkage(evidence->request.program, &sighting->failure) : NULL;
    if (!string_equal(before, now)) {
        return string_copy(now ? "misses that name with another linkage" : "no longer defines that name");
    }
    return validity_object(evidence, sighting);
}

const Oracle oracle_build_error = {
    .name = "build-error",
    .spellings = (const char *const[]){"build-error", NULL},
    .trial = TRIAL_BUILD,
    .find = find,
    .adopt = adopt,
    .object = object,
};
