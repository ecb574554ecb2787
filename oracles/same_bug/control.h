/* The control is a variant of the build or the run under which the program passes. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Among a Reference's notes: the goal's patch as patch_restate gives it. */
#define CONTROL_PATCH_NOTE "patch"
/* The Program with the control's patch, of which the goal has one; NULL if that no longer applies. `kept` is
 * NULL while the Program is the original. The caller releases the result. */
const Program *control_patched(const Goal *goal, const Reference *kept, const Program *program);

/* Observes the Evidence's Program under the goal's control. Where the patch no longer applies, the result
 * is that of a failed build. Its Request is good only for reading which trial it was. */
Evidence control_observe(Evidence *evidence);
/* Why the control does not pass in one of `runs` runs; NULL if it always does. The caller frees the result.
 */
char *control_object(Evidence *evidence, const Oracle *oracle, unsigned runs);
