/* Keeps a kernel's arguments sound: deleting a cudaMalloc or an upload gives a fault in the same kernel, at
 * the same statement, and is another bug. Parameters may go, so they are known by name where the source has
 * it. */
#pragma once

#include "oracles/evidence/oracle.h"

/* What the pointers of the observed failure's launch point to; NULL if the probe does not tell. */
json_t *pointers_note(const Evidence *evidence, const ObservedFailure *observed);
/* How a candidate's pointers are worse than the noted ones, or NULL. The caller frees the result. */
char *pointers_reject_reason(const json_t *noted, const Evidence *evidence, const ObservedFailure *observed);
