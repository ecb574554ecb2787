/* The user's own test, as for C-Vise: it runs among the files, and exit status 0 means "interesting". */
#include "oracles/kinds/kinds.h"

static void find(Evidence *evidence, ObservedFailures *out) {
    /* A reproducer turns the test's answer round, and says so. */
    bool interesting = evidence->input == INPUT_REPRODUCER
                           ? pattern_search("^interesting\\b", evidence_output(evidence), NULL)
                           : !evidence_failed(evidence);
    if (interesting) {
        observed_failures_add(out, &oracle_test_script, "test", PHASE_UNKNOWN);
    }
}

const Oracle oracle_test_script = {.name = "test", .trial = TRIAL_SCRIPT, .unprobed = true, .find = find};
