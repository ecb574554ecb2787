#include "oracles/same_bug/control_passes.h"

#include "oracles/control/control.h"
#include "oracles/kinds/table.h"

static char *first_failure(Evidence *control, const Oracle *oracle) {
    if (control->observation.reach == REACHED_FAILED_BUILD) {
        return string_copy(control->request.program ? "the control does not build"
                                                    : "the control's patch no longer applies");
    }
    ObservedFailures failures = oracles_find(control, oracle);
    char *rejection = NULL;
    array_each (observed, &failures) {
        if (!rejection && !observed->handled) {
            rejection = oracle_short_name(observed->failure.error);
            string_set(&rejection, string_format("the control fails too, with %s", rejection));
        }
    }
    /* For a test script, failing is passing. */
    if (!rejection && (control->undecided || (oracle->trial != TRIAL_SCRIPT && evidence_failed(control)))) {
        rejection = string_copy("the control fails too");
    }
    observed_failures_free(&failures);
    return rejection;
}

char *control_reject_reason(Evidence *evidence, const Oracle *oracle, unsigned runs) {
    char *rejection = NULL;
    for (unsigned count = 0; count < runs && !rejection && !evidence->trouble; count++) {
        ControlRun *run = control_run_new(evidence);
        rejection = first_failure(&run->evidence, oracle);
        if (run->evidence.trouble && !evidence->trouble) {
            evidence->trouble = string_copy(run->evidence.trouble);
        }
        control_run_delete(run);
    }
    return rejection;
}
