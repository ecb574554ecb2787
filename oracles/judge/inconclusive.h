/* Says when a run proves nothing. Each result is a message for the user, or NULL; the caller frees it. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Why a failure that was seen may be the model's or the machine's rather than the program's. */
char *inconclusive_failure(const Evidence *evidence, const ObservedFailure *observed);
/* Why a run in which nothing was seen may hide a failure. `sought` is NULL if any failure would count, and
 * `known` if none has been found yet. */
char *inconclusive_pass(const Evidence *evidence, const Oracle *sought, const Failure *known);
/* Why the run did not come to its own end: it could not start, or it hit a limit other than time. */
char *inconclusive_ending(const Evidence *evidence);
/* After a refused write. `outcome` is "fails" or "passes". */
char *inconclusive_refusal(const Evidence *evidence, const char *outcome);
