/* Says why a failure happens and how to mend it, as far as that follows from facts. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Sets `cause`, and for missing device code `holder` and `images`, in a copy of the sighting's failure. */
void diagnose(const Evidence *evidence, const ObservedFailure *sighting, Failure *failure);
