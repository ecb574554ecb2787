/* Finds out why a kernel's result is wrong, by the experiments that an expert would make. */
#pragma once

#include "oracles/experiments/lead.h"

/* `wrong` is the failure that the Evidence shows. It is NULL for a run that passes: if the user asks for a
 * wrong result all the same, one that the compiler's optimisation changes is sought. */
bool experiments_apply(const Evidence *evidence, const ObservedFailure *wrong);
/* Sets the Failure's `experiments` and `explanation`. The caller frees the result. */
Lead experiments_run(const Evidence *evidence, const ObservedFailure *wrong, const Cancel *cancel,
                     Failure *failure);
