/* The program passes under the goal's control, in as many runs as a flaky failure needs to show. */
#include "oracles/control/control.h"
#include "oracles/kinds/table.h"
#include "oracles/same_bug/invariant.h"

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

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    const Reference *kept = evidence->kept;
    bool has_run = (evidence->is_glance || control_has_cure(&evidence->context->goal->control)) &&
                   failure_differs_from_control(&kept->failure);
    unsigned runs = !control_is_set(&evidence->context->goal->control) || has_run ? 0
                    : kept->failure.repeats                                       ? kept->failure.repeats
                                                                                  : 1;
    (void)observed;
    char *rejection = NULL;
    for (unsigned count = 0; count < runs && !rejection && !evidence->trouble; count++) {
        ControlRun *run = control_run_new(evidence);
        rejection = first_failure(&run->evidence, kept->oracle);
        if (run->evidence.trouble && !evidence->trouble) {
            evidence->trouble = string_copy(run->evidence.trouble);
        }
        control_run_delete(run);
    }
    return rejection;
}

static void claim(const Comparison *comparison, Strings *claims) {
    const Control *control = &comparison->goal->control;
    if (control_is_set(control)) {
        strings_add(claims, control->repairs.count ? "the change that mends the project mends it"
                            : control->patch       ? "the project's patch makes it pass"
                                                   : "it passes under the control");
    }
}

const Invariant invariant_control = {.reject_reason = reject_reason, .claim = claim};
