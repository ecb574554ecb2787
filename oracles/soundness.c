#include "oracles/soundness.h"

#include "oracles/reference.h"
#include "oracles/sanitizer_run.h"

typedef struct Check {
    const Oracle *tool;
    const char *note;     /* its name among the Reference's notes, which are stored */
    const char *headline; /* how the findings that count begin */
    const char *complaint;
} Check;

enum { CHECK_OF_BOUNDS, CHECK_OF_READS };

static const Check checks[] = {
    [CHECK_OF_BOUNDS] = {&oracle_memcheck, "in_bounds", "", "also makes an invalid memory access"},
    [CHECK_OF_READS] = {&oracle_initcheck, "initialized", "Uninitialized", "reads memory that nothing wrote"},
};

/* False also where the tool cannot tell. */
static bool passes(Evidence *evidence, const Check *check) {
    Sightings findings = {0};
    bool clean = sanitizer_run(evidence, check->tool->name, check->tool, &findings, NULL);
    array_each (finding, &findings) {
        clean = clean && !string_starts(finding->failure.reason, check->headline);
    }
    sightings_free(&findings);
    return clean;
}

void soundness_note(Evidence *evidence, const Oracle *own, Reference *kept) {
    for (const Check *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (check->tool != own) {
            json_object_set_new(kept->notes, check->note, json_boolean(passes(evidence, check)));
        }
    }
}

char *soundness_object(Evidence *evidence) {
    for (const Check *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (json_get_flag(evidence->kept->notes, check->note) && !passes(evidence, check)) {
            return string_copy(check->complaint);
        }
    }
    return NULL;
}

bool soundness_sees_reads(const Reference *kept) {
    return json_get_flag(kept->notes, checks[CHECK_OF_READS].note);
}
