#include "oracles/kinds/soundness.h"

#include "oracles/evidence/sanitizer_run.h"
#include "oracles/kinds/kinds.h"

typedef struct SanitizerCheck {
    const Oracle *tool;
    const char *headline; /* how the findings that count begin */
    const char *complaint;
} SanitizerCheck;

enum { CHECK_OF_BOUNDS, CHECK_OF_READS };

static const SanitizerCheck checks[] = {
    [CHECK_OF_BOUNDS] = {&oracle_memcheck, "", "also makes an invalid memory access"},
    [CHECK_OF_READS] = {&oracle_initcheck, "Uninitialized", "reads memory that nothing wrote"},
};

/* False also where the tool cannot tell. */
static bool passes(Evidence *evidence, const SanitizerCheck *check) {
    ObservedFailures findings = {0};
    bool clean = sanitizer_run(evidence, check->tool->name, check->tool, &findings, NULL);
    array_each (finding, &findings) {
        clean = clean && !string_starts(finding->failure.reason, check->headline);
    }
    observed_failures_free(&findings);
    return clean;
}

void soundness_note(Evidence *evidence, const Oracle *own, Reference *kept) {
    kept->notes.in_bounds = own != &oracle_memcheck && passes(evidence, &checks[CHECK_OF_BOUNDS]);
    kept->notes.initialized = own != &oracle_initcheck && passes(evidence, &checks[CHECK_OF_READS]);
}

char *soundness_reject_reason(Evidence *evidence) {
    const Notes *notes = &evidence->kept->notes;
    const bool was_clean[] = {[CHECK_OF_BOUNDS] = notes->in_bounds, [CHECK_OF_READS] = notes->initialized};
    for (const SanitizerCheck *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (was_clean[check - checks] && !passes(evidence, check)) {
            return string_copy(check->complaint);
        }
    }
    return NULL;
}

bool soundness_sees_reads(const Reference *kept) {
    return kept->notes.initialized;
}
