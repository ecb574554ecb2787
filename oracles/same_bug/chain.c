/* The calls that led to the failure still do, in the same order: a mismatch cannot be had by deleting the
 * kernel or the download. The note is a list of anchors, each with its "kind", "call" and "callers".
 * A helper serves many calls, so the failure and each link must also come by way of the same one. */
#include "oracles/evidence/precursors.h"
#include "oracles/same_bug/invariant.h"

static const Frame *innermost_in_project(const Frames *stack) {
    return failure_site(&(Failure){.stack = *stack});
}

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    const Control *control = &original->context->goal->control;
    Precursors precursors = kept->failure.operands && !control->is_compared
                                ? precursors_find(original, observed)
                                : (Precursors){0};
    if (control_has_cure(control)) {
        precursors_drop_launches(&precursors);
    }
    kept->notes.chain = json_array();
    kept->notes.callers =
        kept->failure.operands ? anchors_of_calls(original->request.program, &observed->failure.stack) : NULL;
    array_each (precursor, &precursors) {
        StatementAnchor anchor =
            anchor_new(original->request.program, innermost_in_project(&precursor->stack));
        json_t *link = anchor_to_json(&anchor);
        if (link) {
            json_object_set_new(link, "kind", json_integer(precursor->kind));
            json_object_set_new(link, "call", json_text(precursor->call ? precursor->call : "call"));
            json_object_set_new(link, "callers",
                                anchors_of_calls(original->request.program, &precursor->stack));
            json_array_append_new(kept->notes.chain, link);
        }
        anchor_free(&anchor);
    }
    precursors_free(&precursors);
}

static bool is_link(const json_t *link, const Program *program, const Precursor *precursor) {
    StatementAnchor anchor = anchor_from_json(link);
    bool is = json_get_integer(link, "kind") == precursor->kind &&
              anchor_holds_stack(&anchor, program, &precursor->stack) &&
              anchors_hold_calls(json_object_get(link, "callers"), program, &precursor->stack);
    anchor_free(&anchor);
    return is;
}

/* The index of the first link that the run lacks; their count if it has all. It does not matter when the
 * memory that a kernel misses was allocated. */
static size_t first_missing(const json_t *chain, const Evidence *evidence, const ObservedFailure *observed) {
    Precursors precursors =
        json_array_size(chain) ? precursors_find_possible(evidence, observed) : (Precursors){0};
    size_t found = 0;
    for (size_t next = 0; found < json_array_size(chain); found++) {
        const json_t *link = json_array_get(chain, found);
        bool is_free =
            observed->failure.phase == PHASE_KERNEL && json_get_integer(link, "kind") == PRECURSOR_ALLOCATION;
        size_t at = is_free ? 0 : next;
        while (at < precursors.count && !is_link(link, evidence->request.program, &precursors.items[at])) {
            at++;
        }
        if (at == precursors.count) {
            break;
        }
        next = is_free ? next : at + 1;
    }
    precursors_free(&precursors);
    return found;
}

static void confirm(const Evidence *original, const ObservedFailure *observed, Notes *notes) {
    if (!anchors_hold_calls(notes->callers, original->request.program, &observed->failure.stack)) {
        json_array_clear(notes->callers);
    }
    for (size_t missing;
         (missing = first_missing(notes->chain, original, observed)) < json_array_size(notes->chain);) {
        json_array_remove(notes->chain, missing);
    }
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    if (!anchors_hold_calls(candidate->kept->notes.callers, candidate->request.program,
                            &observed->failure.stack)) {
        return string_copy("fails for another caller");
    }
    const json_t *chain = candidate->kept->notes.chain;
    const json_t *missing = json_array_get(chain, first_missing(chain, candidate, observed));
    return missing ? string_format("no longer fails by way of its %s", json_get_string(missing, "call"))
                   : NULL;
}

static void claim(const Comparison *comparison, Strings *claims) {
    if (json_array_size(comparison->kept->notes.chain)) {
        strings_add(claims, "the same calls lead to the failure, in the same order");
    }
}

const Invariant invariant_chain = {
    .learn = learn, .confirm = confirm, .reject_reason = reject_reason, .claim = claim};
