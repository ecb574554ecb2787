/* A reproducer has no debug flags and may run on another kind of GPU,
 * and a run may have had no probe, so there only the parts that both sides know are compared. */
#include "oracles/same_bug/fingerprint.h"

#include "base/pattern.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/checks.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/table.h"
#include "oracles/same_bug/racing_writes.h"

/* Stands for a failure that comes along with the kept one. */
static char *companion_key(const Failure *failure) {
    return string_format("%s %s %s", failure->error, failure->call ? failure->call : "",
                         failure->reason ? failure->reason : "");
}

Reference reference_new(const Evidence *evidence, const ObservedFailures *failures,
                        const ObservedFailure *chosen) {
    Reference reference = {.oracle = chosen->oracle, .failure = failure_copy(&chosen->failure)};
    array_each (observed, failures) {
        char *key = companion_key(&observed->failure);
        if (observed != chosen) {
            strings_add_new(observed->order < chosen->order ? &reference.before : &reference.after, key);
        }
        free(key);
    }
    if (evidence->input == INPUT_ORIGINAL) {
        const Program *original = evidence->request.program;
        json_t *names = json_object();
        names_remember(names, original, chosen->failure.kernel);
        names_remember(names, original, chosen->failure.reason);
        for (size_t index = 0; chosen->failure.phase == PHASE_BUILD && index < failures->count; index++) {
            char *quoted = wording_extract("'.*'", failures->items[index].failure.reason, 0);
            names_remember(names, original, quoted);
            free(quoted);
        }
        reference.notes.names = names;
        reference.notes.site = anchor_new(original, failure_site(&chosen->failure));
        reference.notes.fault = anchor_new(original, &chosen->failure.fault);
        reference.notes.partner = anchor_new(original, &chosen->failure.partner);
        reference.notes.racing_writes =
            chosen->oracle->traits & TRAIT_RACES ? racing_writes_of(original, failures) : NULL;
    }
    return reference;
}

bool same_error(const Failure *left, const Failure *right) {
    return errors_agree(left->error, right->error);
}

static bool is_partly_known(const Evidence *evidence) {
    return evidence->input == INPUT_REPRODUCER || (evidence->request.probe && !evidence_is_watched(evidence));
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
    bool agrees = names_agree(evidence->kept->notes.names, evidence->request.program, before, now);
    free(now);
    free(before);
    return agrees;
}

static bool part_agrees(const Evidence *evidence, const char *kept, const char *seen) {
    if (!kept || !seen) {
        return kept == seen || is_partly_known(evidence);
    }
    return names_agree(evidence->kept->notes.names, evidence->request.program, kept, seen) ||
           agrees_anonymized(evidence, kept, seen);
}

static bool keeps_statement(const Evidence *evidence, const StatementAnchor *anchor, const Frame *frame) {
    return !anchor->path || evidence->input == INPUT_REPRODUCER ||
           anchor_holds(anchor, evidence->request.program, frame);
}

bool reference_keeps_site(const Evidence *evidence, const Failure *seen) {
    const StatementAnchor *anchor = &evidence->kept->notes.site;
    return !anchor->path || is_partly_known(evidence) ||
           anchor_holds_stack(anchor, evidence->request.program, &seen->stack);
}

static bool is_failed_assert(const Failure *failure) {
    return cuda_error_code(failure->error) == CODE_ASSERT ||
           (failure->reason && string_starts(failure->reason, "failed assertion "));
}

/* Inlining changes the text of the project's own assert, so that is known by its place. A library's may be
 * one of many below the same call. */
static bool are_own_asserts(const Evidence *evidence, const Failure *kept, const Failure *seen) {
    return is_failed_assert(kept) && is_failed_assert(seen) && check_is_own_assert(evidence);
}

static const char *or_else(const char *string, const char *otherwise) {
    return string ? string : otherwise;
}

char *reference_difference(const Evidence *evidence, const ObservedFailure *observed) {
    const Failure *kept = &evidence->kept->failure, *seen = &observed->failure;
    if (!same_error(kept, seen)) {
        char *name = oracle_short_name(seen->error);
        string_set(&name, string_format("fails with %s instead", name));
        return name;
    }
    /* nvcc runs its front end twice, and a cut may decide which of the two meets the error first. */
    if (observed->oracle != &oracle_build_error && !part_agrees(evidence, kept->call, seen->call)) {
        return string_format("fails in %s instead", or_else(seen->call, "another call"));
    }
    bool any_kernel = !kept->kernel || evidence->kept->notes.any_kernel;
    if (!any_kernel && !part_agrees(evidence, kept->kernel, seen->kernel)) {
        return string_format("fails in %s instead", or_else(seen->kernel, "another kernel"));
    }
    if (!are_own_asserts(evidence, kept, seen) && !part_agrees(evidence, kept->reason, seen->reason)) {
        return string_format("fails for another reason: %s", or_else(seen->reason, "an unknown one"));
    }
    if (!reference_keeps_site(evidence, seen) ||
        !keeps_statement(evidence, &evidence->kept->notes.fault, &seen->fault) ||
        !keeps_statement(evidence, &evidence->kept->notes.partner, &observed->failure.partner)) {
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
static bool is_tolerated_by_build(const Evidence *evidence, const ObservedFailure *observed,
                                  const ObservedFailure *found) {
    const Reference *kept = evidence->kept;
    bool later = !found || observed > found;
    if (evidence->input == INPUT_REPRODUCER) {
        return found && (later || evidence->context->match);
    }
    Failure at_same_stage = observed->failure;
    at_same_stage.call = kept->failure.call;
    char *key = companion_key(&at_same_stage);
    bool known = (later || evidence->context->match) && has_companion(evidence, &kept->after, key);
    free(key);
    return known;
}

static bool is_tolerated(const Evidence *evidence, const ObservedFailure *observed,
                         const ObservedFailure *found) {
    const Reference *kept = evidence->kept;
    if (observed->oracle == &oracle_build_error && kept->oracle == &oracle_build_error) {
        return is_tolerated_by_build(evidence, observed, found);
    }
    bool later = !found || observed->order >= found->order;
    /* On another machine, libraries try and handle other things. */
    if (observed->handled && (!found || evidence->input == INPUT_REPRODUCER)) {
        return true;
    }
    /* memcheck ends a kernel at its finding, and the program then tells of that as a fault. */
    if (evidence->input == INPUT_REPRODUCER && found && kept->failure.traits & TRAIT_OVERRUNS &&
        cuda_error_class(cuda_error_code(observed->failure.error)) == ERROR_OF_KERNEL) {
        return true;
    }
    /* Without lines, races cannot be told apart. */
    if (evidence->input == INPUT_REPRODUCER && found && observed->oracle == kept->oracle &&
        kept->oracle->traits & TRAIT_RACES) {
        return true;
    }
    if (observed->oracle->traits & TRAIT_RACES && racing_writes_grow(evidence, &observed->failure)) {
        return false;
    }
    /* Earlier releases saw no library's status, and kept the exit or the abort that follows it. */
    if (evidence->input == INPUT_REPRODUCER && (observed->failure.traits & TRAIT_LIBRARY_RESULT) && found &&
        !cuda_error_code(kept->failure.error)) {
        return true;
    }
    /* A program that no longer stops at its error may meet it again. */
    if (later && cuda_error_code(kept->failure.error) && same_error(&kept->failure, &observed->failure)) {
        return found != NULL;
    }
    char *key = companion_key(&observed->failure);
    bool known = strings_have(&kept->before, key) || (later && strings_have(&kept->after, key));
    free(key);
    return known;
}

const ObservedFailure *reference_intruder(const Evidence *evidence, const ObservedFailures *failures,
                                          const ObservedFailure *found) {
    array_each (observed, failures) {
        char *difference = reference_difference(evidence, observed);
        bool intrudes = difference && !is_tolerated(evidence, observed, found);
        free(difference);
        if (intrudes) {
            return observed;
        }
    }
    return NULL;
}
