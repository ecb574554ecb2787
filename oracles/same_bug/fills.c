/* The failure does not rest on memory that nothing wrote: it is the same whatever fresh memory holds. */
#include "oracles/same_bug/invariant.h"

static bool holds(const FilledRun *run) {
    return run->known && !run->difference;
}

static char *audit_reason(const Comparison *comparison) {
    for (Fill fill = 0; fill < FILL_COUNT; fill++) {
        const char *difference = comparison->candidate->filled[fill].difference;
        if (difference && holds(&comparison->original->filled[fill])) {
            return string_format("depends on memory that nothing wrote (once that is filled: %s)",
                                 difference);
        }
    }
    return NULL;
}

static void claim(const Comparison *comparison, Strings *claims) {
    const FilledRun *runs = comparison->candidate->filled;
    if (holds(&runs[FILL_PATTERN]) && holds(&runs[FILL_ZEROS])) {
        strings_take(claims,
                     string_format("it fails in the same way whether fresh memory%s holds zeros or a pattern",
                                   runs[FILL_PATTERN].fills_stack ? "" : ", other than the stack,"));
    }
}

const Invariant invariant_fills = {.audit_reason = audit_reason, .claim = claim};
