/* A build that is refused. It is identified by its first diagnostic, without the numbers, and the statement
 * that this points at. */
#include "oracles/evidence/diagnostics.h"
#include "oracles/evidence/reference.h"
#include "oracles/evidence/unresolved.h"
#include "oracles/evidence/wording.h"
#include "oracles/same_bug/validity.h"

static bool has_crash(const ObservedFailures *sightings) {
    array_each (sighting, sightings) {
        if (sighting->oracle == &oracle_compiler_crash) {
            return true;
        }
    }
    return false;
}

static void add_last_line(const Evidence *evidence, ObservedFailures *out) {
    Failure *failure = &observed_failures_add(out, &oracle_build_error, "build-error", PHASE_BUILD)->failure;
    failure->message = wording_extract("(\\S.*)\\s*\\z", evidence_output(evidence), 1);
    failure->reason = wording_shape(failure->message ? failure->message : "no message");
}

/* With several errors, the user's pattern says which one is meant. */
static void prefer_matching(const Pattern *match, ObservedFailures *sightings, size_t first) {
    for (size_t index = first; match && index < sightings->count; index++) {
        ObservedFailure sighting = sightings->items[index];
        if (sighting.failure.message && pattern_find(match, sighting.failure.message, NULL)) {
            array_remove(sightings, index);
            array_insert(sightings, first, sighting);
            return;
        }
    }
}

static void find(Evidence *evidence, ObservedFailures *out) {
    size_t first = out->count;
    if (!evidence_failed(evidence) || has_crash(out)) {
        return;
    }
    if (!diagnostics_find(evidence, evidence_output(evidence), &oracle_build_error, "build-error", out)) {
        add_last_line(evidence, out);
    }
    prefer_matching(evidence->judging->match, out, first);
    for (size_t index = first; index < out->count; index++) {
        out->items[index].failure.call = string_copy(evidence->observation.failed_tool);
        out->items[index].failure.step = string_copy(evidence->observation.failed_step);
    }
}

/* The numbers of a message about a size are the bug; NULL for any other message. */
static char *sizes_in(const Failure *failure) {
    char *sizes = wording_extract("\\([^()]*\\d bytes\\b[^()]*\\)", failure->message, 0);
    string_set(&sizes, sizes ? wording_numbers(sizes) : NULL);
    return sizes;
}

static bool compiles_code(const Program *program, const Failure *failure) {
    const Step *step = failure->step ? recipe_step(&program->recipe, failure->step) : NULL;
    const Source *unit = step && step_unit(step) ? program_source(program, step_unit(step)) : NULL;
    return unit && unit->kind == SOURCE_CODE;
}

static bool adopt(Evidence *evidence, const ObservedFailure *sighting, Reference *kept, Error *error) {
    const char *linkage = unresolved_linkage(evidence->request.program, &sighting->failure);
    if (linkage) {
        json_object_set_new(kept->notes, "linkage", json_string(linkage));
    }
    char *sizes = sizes_in(&sighting->failure);
    if (sizes) {
        json_object_set_new(kept->notes, "sizes", json_string(sizes));
    }
    /* clang's syntax check has no opinion on what ptxas refuses. */
    bool asks_compiler =
        evidence->judging->goal->valid_under || !string_equal(sighting->failure.call, "ptxas");
    bool adopted = !asks_compiler || validity_adopt(evidence, sighting, kept, error);
    bool has_cause = linkage || ((sizes || failure_site(&sighting->failure)) &&
                                 compiles_code(evidence->request.program, &sighting->failure));
    /* A control, or a compiler that accepts the code, keeps the bug by itself. */
    if (has_cause && !kept->failure.valid_under && !control_is_set(&evidence->judging->goal->control)) {
        kept->failure.guard = GUARD_CAUSE;
    }
    free(sizes);
    return adopted;
}

static bool keeps_sizes(const Evidence *evidence, const ObservedFailure *sighting) {
    const char *before = json_get_string(evidence->kept->notes, "sizes");
    char *now = sizes_in(&sighting->failure);
    bool keeps = !before || string_equal(before, now);
    free(now);
    return keeps;
}

static char *object(Evidence *evidence, const ObservedFailure *sighting) {
    const char *before = json_get_string(evidence->kept->notes, "linkage");
    const char *now = before ? unresolved_linkage(evidence->request.program, &sighting->failure) : NULL;
    if (!string_equal(before, now)) {
        return string_copy(now ? "misses that name with another linkage" : "no longer defines that name");
    }
    if (!keeps_sizes(evidence, sighting)) {
        return string_copy("is over the limit by another size");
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
