/* An array that is shrunk within a struct overflows into the next field, which no sanitizer sees. */
#pragma once

#include "analysis/graph/graph.h"

/* The types, with their sizes, of the fields that are arrays and are handed to a function. The caller frees
 * them. */
Strings field_buffers(const DeclGraph *graph);
