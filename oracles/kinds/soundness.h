/* A reproducer must not gain a second bug. Where compute-sanitizer watches a failure anyway, a candidate has
 * to pass each of memcheck and initcheck that the original passed. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Notes what the original passes. `own` is the oracle of the tool that shows the failure itself. */
void soundness_note(Evidence *evidence, const Oracle *own, Reference *kept);
/* Which second bug a candidate has, or NULL. The caller frees the result. */
char *soundness_reject_reason(Evidence *evidence);
/* Whether a read of memory that nothing wrote is seen, so that memory which is not read need not be written.
 */
bool soundness_sees_reads(const Reference *kept);
