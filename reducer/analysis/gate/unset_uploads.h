/* No tool sees that a copy to the device takes its bytes from host memory which nothing wrote, or that a
 * kernel reads a local array which nothing wrote. */
#pragma once

#include "analysis/graph/graph.h"

/* The names of the local arrays, and buffers from malloc, that are uploaded or read, and never written. The
 * caller frees them. */
Strings unset_uploads(const DeclGraph *graph);
