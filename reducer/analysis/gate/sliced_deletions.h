/* A base class that loses its virtual destructor still builds, and its heirs are then deleted as if they were
 * it. */
#pragma once

#include "analysis/graph/graph.h"

/* The names of the classes that have heirs and no virtual destructor, and that a std::unique_ptr or a
 * `delete` is given. The caller frees them. */
Strings sliced_deletions(const DeclGraph *graph);
