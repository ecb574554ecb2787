#include "oracles/same_bug/soundness.h"

#include "oracles/evidence/reference.h"
#include "oracles/evidence/sanitizer_run.h"

typedef struct SanitizerCheck {
    const Oracle *tool;
    const char *note;     /* its name among the Reference's notes, which are stored */
    const char *headline; /* how the findings that count begin */
    const char *complaint;
} SanitizerCheck;

enum { CHECK_OF_BOUNDS, CHECK_OF_READS };

static const SanitizerCheck checks[] = {
    [CHECK_OF_BOUNDS] = {&oracle_memcheck, "in_bounds", "", "also makes an invalid memory access"},
    [CHECK_OF_READS] = {&oracle_initcheck, "initialized", "Uninitialized", "reads memory that nothing wrote"},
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
    for (const SanitizerCheck *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (check->tool != own) {
            json_object_set_new(kept->notes, check->note, json_boolean(passes(evidence, check)));
        }
    }
}

char *soundness_object(Evidence *evidence) {
    for (const SanitizerCheck *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (json_get_flag(evidence->kept->notes, check->note) && !passes(evidence, check)) {
            return string_copy(check->complaint);
        }
    }
    return NULL;
}

bool soundness_sees_reads(const Reference *kept) {
    return json_get_flag(kept->notes, checks[CHECK_OF_READS].note);
}
