/* The compiler drops a load whose value nobody uses, and that cannot fault. A volatile local does not stop
 * ptxas, so the value is copied to a variable of the device. */
#pragma once

#include "analysis/graph/graph.h"

#define SINK_DECLARATION "__device__ float loaded_value[64];\n"
#define SINK_OF_BRANCH "loaded_value[0] = 1;"

/* Copies as much of the local as fits. */
const char *sink_statement(const Decl *local, Arena *arena);
