/* Marks keep the text of a cause, but not that it runs. Once nothing calls its function, it would go as dead
 * code. */
#pragma once

#include "analysis/graph/graph.h"

/* The host's functions that hold such text, and that `main` does not reach. */
Strings stranded_causes(const DeclGraph *graph);
