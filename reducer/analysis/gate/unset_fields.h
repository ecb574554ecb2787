/* clang warns of a variable that is read before it is set, but not of a field. */
#pragma once

#include "analysis/graph/graph.h"

/* The names of the fields that are read although nothing gave them a value. The caller frees them. */
Strings unset_fields(const DeclGraph *graph);
