/* One run of one candidate on a Board. The other half is board/session.sh. */
#pragma once

#include "runner/ssh/board.h"
#include "runner/stacks.h"

/* Sets `reach` and what tells of the run. `device` may be NULL. */
void session_run(Board *board, Resolver *resolver, const CandidateFolder *candidate, const char *device,
                 Observation *observation);
