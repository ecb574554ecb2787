/* The control is a variant of the build or the run under which the program passes. */
#pragma once

#include "oracles/oracle.h"

/* Observes the Evidence's Program under the goal's control. Where the patch no longer applies, the result
 * is that of a failed build. Its Request is good only for reading which trial it was. */
Evidence control_observe(Evidence *evidence);
/* Why the control does not pass in one of `runs` runs; NULL if it always does. The caller frees the result.
 */
char *control_object(Evidence *evidence, const Oracle *oracle, unsigned runs);
