/* The statements of a kernel that decide whether it ends: the loops that its threads are stuck in, its
 * barriers and returns, and what those depend on. Other threads run any statement at any time, so order does
 * not count. */
#pragma once

#include "analysis/graph/slice.h"
#include "analysis/text/regions.h"

/* Adds them to the Slice, and to `idle` the parts of them that do not count. False, with nothing added, if
 * the failure's waits are not in what the kernel calls.
 */
bool waits_slice(const DeclGraph *graph, const Failure *failure, const Code *launch, Slice *slice,
                 Regions *idle);
/* The arguments of a call or launch whose parameters the Slice does not need. */
void waits_add_idle_arguments(const Slice *slice, const Code *call, Spans *idle);
