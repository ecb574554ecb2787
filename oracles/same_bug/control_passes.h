/* The program must pass under the goal's control. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Why the control does not pass in one of `runs` runs; NULL if it always does. The caller frees the result.
 */
char *control_reject_reason(Evidence *evidence, const Oracle *oracle, unsigned runs);
