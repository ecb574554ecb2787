/* The text behind a wrong result or a hang: the kernel, its launch, the check, the backward slice of both,
 * and all that those use. Of a kernel whose waits are known, it is only their slice. */
#pragma once

#include "analysis/graph/graph.h"
#include "analysis/text/regions.h"

void computation_find(const DeclGraph *graph, const Failure *failure, Regions *out);
