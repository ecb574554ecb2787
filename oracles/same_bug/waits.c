/* The threads of a hang wait where the original's do: no cut has made a loop of its own endless. */
#include "oracles/same_bug/waits.h"

#include "oracles/evidence/stall.h"
#include "oracles/same_bug/invariant.h"

Difference waits_gather(Evidence *candidate) {
    const Notes *notes = &candidate->kept->notes;
    Waits waits = notes->waits.count ? stall_observe(candidate, notes->stuck_from / 1000.0) : (Waits){0};
    bool has_same = false, has_other = false;
    array_each (wait, &waits) {
        bool is_kept = strings_have(&notes->waits, wait->place);
        has_same = has_same || is_kept;
        has_other = has_other || (!is_kept && wait_is_in_loop(wait));
    }
    Difference difference = {.known = has_same, .words = has_other ? "waits in another loop" : NULL};
    waits_free(&waits);
    return difference;
}

static char *audit_reason(const Comparison *comparison) {
    return string_copy(comparison->candidate->waits.words);
}

static void claim(const Comparison *comparison, Strings *claims) {
    if (comparison->candidate->waits.known) {
        strings_add(claims, "its threads wait where the project's do");
    }
}

const Invariant invariant_waits = {.audit_reason = audit_reason, .claim = claim};
