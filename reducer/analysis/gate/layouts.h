/* Once a header is copied into several units, a cut can change a class in only one of them. That builds, and
 * the units then disagree about where its fields lie. */
#pragma once

#include "analysis/graph/graph.h"

/* The names of the classes that are defined in more than one way. The caller frees them. */
Strings layouts_disputed(const DeclGraph *graph);
