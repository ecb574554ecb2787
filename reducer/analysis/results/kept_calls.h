/* Marks calls that a run has made, so that they are still made. */
#pragma once

#include "analysis/graph/graph.h"

/* Each stays, with its streams and events and the calls that lead to it. The caller releases the result. */
const Program *kept_calls_mark(const DeclGraph *graph, const Precursors *calls);
