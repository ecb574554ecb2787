/* Says why a failure happens and how to mend it, as far as that follows from facts. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Completes a copy of the observed failure: its `cause`, `statement`, `precursors` and `without_cuda`, and
 * for missing device code `holder` and `images`. */
void diagnose(const Evidence *evidence, const ObservedFailure *observed, Failure *failure);
