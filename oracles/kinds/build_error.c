/* A build that is refused. It is identified by its first diagnostic, without the numbers, and the statement
 * that this points at. */
#include "oracles/evidence/diagnostics.h"
#include "oracles/evidence/unresolved.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/validity.h"

static bool has_crash(const ObservedFailures *failures) {
    array_each (observed, failures) {
        if (observed->oracle == &oracle_compiler_crash) {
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
static void prefer_matching(const Pattern *match, ObservedFailures *failures, size_t first) {
    for (size_t index = first; match && index < failures->count; index++) {
        ObservedFailure observed = failures->items[index];
        if (observed.failure.message && pattern_find(match, observed.failure.message, NULL)) {
            array_remove(failures, index);
            array_insert(failures, first, observed);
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
    prefer_matching(evidence->context->match, out, first);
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

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    const char *linkage = unresolved_linkage(evidence->request.program, &observed->failure);
    kept->notes.linkage = string_copy(linkage);
    kept->notes.instances = unresolved_instances(linkage ? evidence_output(evidence) : "");
    kept->notes.sizes = sizes_in(&observed->failure);
    /* clang's syntax check has no opinion on what ptxas refuses. */
    bool asks_compiler =
        evidence->context->goal->valid_under || !string_equal(observed->failure.call, "ptxas");
    bool adopted = !asks_compiler || validity_adopt(evidence, observed, kept, error);
    bool has_cause = linkage || ((kept->notes.sizes || failure_site(&observed->failure)) &&
                                 compiles_code(evidence->request.program, &observed->failure));
    /* A control, or a compiler that accepts the code, keeps the bug by itself. */
    if (has_cause && !kept->failure.valid_under && !control_is_set(&evidence->context->goal->control)) {
        kept->failure.guard = GUARD_CAUSE;
    }
    return adopted;
}

static bool keeps_sizes(const Evidence *evidence, const ObservedFailure *observed) {
    const char *before = evidence->kept->notes.sizes;
    char *now = sizes_in(&observed->failure);
    bool keeps = !before || string_equal(before, now);
    free(now);
    return keeps;
}

static bool misses_other_instance(const Evidence *evidence) {
    const Strings *before = &evidence->kept->notes.instances;
    Strings now = unresolved_instances(before->count ? evidence_output(evidence) : "");
    bool misses = false;
    array_each (instance, &now) {
        misses = misses || !strings_have(before, *instance);
    }
    strings_free(&now);
    return misses;
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    const char *before = evidence->kept->notes.linkage;
    const char *now = before ? unresolved_linkage(evidence->request.program, &observed->failure) : NULL;
    if (!string_equal(before, now)) {
        return string_copy(now ? "misses that name with another linkage" : "no longer defines that name");
    }
    if (misses_other_instance(evidence)) {
        return string_copy("misses another instance of a template");
    }
    if (!keeps_sizes(evidence, observed)) {
        return string_copy("is over the limit by another size");
    }
    return validity_reject_reason(evidence, observed);
}

const Oracle oracle_build_error = {
    .name = "build-error",
    .spellings = (const char *const[]){"build-error", NULL},
    .trial = TRIAL_BUILD,
    .find = find,
    .adopt = adopt,
    .reject_reason = reject_reason,
};
