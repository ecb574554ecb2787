/* Asks a pass for its proposals, and drops those that the guard forbids. The search never waits for a pass
 * for long: not after it is cancelled, and not past a limit of CPU time. */
#pragma once

#include "search/state.h"

/* NULL if the pass was given up; the base then has a new analysis. A proposal that is forbidden has no edits.
 * `presenting` is as in a Search. Threads may call it at once, each with its own base. */
Proposals *propose(Search *search, Base *base, const Pass *pass, bool presenting, const Cancel *cancel);
/* NULL is ignored. */
void proposals_delete_all(Proposals *proposals);
