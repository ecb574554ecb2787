/* What the trace of a block tells of a race. `sides` are the lines that racecheck names. */
#pragma once

#include "analysis/emulation/machine/trace.h"

/* How many pairs of a thread and a side it has. */
size_t race_count_visits(const DecodedModule *module, const Trace *trace, const KernelLines *sides);
/* Whether a place in shared memory on one of the sides was worked out from global memory. */
bool race_meets_by_data(const DecodedModule *module, const Trace *trace, const KernelLines *sides);
/* Whether another warp reads, on a side, what a side writes between the same barriers; or changes it, in a
 * race by writes. The sides are the launch's cause. */
bool race_has_pair(const DecodedModule *module, const Trace *trace, const ReplayLaunch *launch);
/* Whether two threads write one word of shared memory with no barrier between them. */
bool race_has_clash(const Trace *trace);
/* The lines of such a pair, with those of their callers. Empty if the trace has none, in inlined code. The
 * caller frees the result. */
KernelLines race_pair_lines(const DecodedModule *module, const Trace *trace, const ReplayLaunch *launch);
