/* An audit checks the invariants that need builds and runs of their own. The original goes through those only
 * once, and only if a verdict depends on it. */
#pragma once

#include "oracles/evidence/evidence.h"
#include "oracles/judge/verdict.h"

typedef struct Auditor Auditor;

Auditor *auditor_new(void);
void auditor_delete(Auditor *auditor);

/* `candidate` is not gathered, and says how a candidate is run. `original` is the same in every call. With
 * RULED_SAME the Verdict has `checked`. Threads may call it at once. */
Verdict auditor_rule(Auditor *auditor, const Evidence *candidate, const Program *original);
