/* The table of invariants. Each function calls the member of that name of every Invariant. */
#pragma once

#include "oracles/same_bug/invariant.h"

void invariants_learn(Evidence *original, const ObservedFailure *observed, Reference *kept);
void invariants_confirm(const Evidence *original, const ObservedFailure *observed, Notes *notes);
/* These two give the first reason, or NULL. The caller frees it. */
char *invariants_reject_reason(Evidence *candidate, const ObservedFailure *observed);
char *invariants_audit_reason(const Comparison *comparison);
/* The caller frees the list. */
Strings invariants_claims(const Comparison *comparison);
