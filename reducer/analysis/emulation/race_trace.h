/* What the trace of a block tells of a race. `sides` are the lines that racecheck names. */
#pragma once

#include "analysis/emulation/machine/trace.h"

/* How many pairs of a thread and a side it has. */
size_t race_count_visits(const DecodedModule *module, const Trace *trace, const KernelLines *sides);
/* Whether a place in shared memory on one of the sides was worked out from global memory. */
bool race_meets_by_data(const DecodedModule *module, const Trace *trace, const KernelLines *sides);
/* Whether another warp reads, on a side, what a side has written since the last barrier. */
bool race_has_pair(const DecodedModule *module, const Trace *trace, const KernelLines *sides);
/* Whether two threads write one word of shared memory with no barrier between them. */
bool race_has_clash(const Trace *trace);
/* The lines of a write and of another warp's read of it with no barrier between them, with those of their
 * callers. Empty if the trace has no such pair on the sides, in inlined code. The caller frees the result. */
KernelLines race_pair_lines(const DecodedModule *module, const Trace *trace, const KernelLines *sides);
