/* The statements of a kernel that decide whether it ends: the loops that its threads are stuck in, its
 * barriers and returns, and what those depend on. Other threads run any statement at any time, so order does
 * not count. */
#pragma once

#include "analysis/graph/slice.h"

/* Adds them to the Slice. False, with nothing added, if the failure's waits are not in what the kernel calls.
 */
bool waits_slice(const DeclGraph *graph, const Failure *failure, const Decl *kernel, Slice *slice);
