/* Says when a run proves nothing. Each result is a message for the user, or NULL; the caller frees it. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Why a failure that was seen may be the model's or the machine's rather than the program's. */
char *doubt_of_sighting(const Evidence *evidence, const ObservedFailure *sighting);
/* Why a run in which nothing was seen may hide a failure. `sought` is NULL if any failure would count. */
char *doubt_of_silence(const Evidence *evidence, const Oracle *sought);
/* Why the run did not come to its own end: it could not start, or it hit a limit other than time. */
char *doubt_of_ending(const Evidence *evidence);
