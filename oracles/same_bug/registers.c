/* PTX reads no register that it has not set, unless the original did: that is undefined, and an optimiser may
 * rightly change the result. */
#include "analysis/ptx/registers.h"

#include "analysis/guard/policy.h"
#include "oracles/same_bug/invariant.h"

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    (void)observed;
    kept->notes.watches_registers = policy_cuts_running_ptx(&kept->failure);
    if (kept->notes.watches_registers) {
        kept->notes.unset_registers = ptx_unset_in(original->request.program);
    }
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    (void)observed;
    const Notes *notes = &candidate->kept->notes;
    Strings unset = notes->watches_registers ? ptx_unset_in(candidate->request.program) : (Strings){0};
    char *reason = NULL;
    array_each (name, &unset) {
        if (!reason && !strings_have(&notes->unset_registers, *name)) {
            reason = string_format("reads the register %s, which may not be set", *name);
        }
    }
    strings_free(&unset);
    return reason;
}

const Invariant invariant_registers = {.learn = learn, .reject_reason = reject_reason};
