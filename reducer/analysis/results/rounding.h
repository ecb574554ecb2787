/* The statements of device code whose rounding the compiler is free to change. */
#pragma once

#include "analysis/graph/graph.h"

/* Those that multiply or divide floating-point numbers. The caller frees the array. */
Codes rounding_statements(const DeclGraph *graph, bool in_templates);
/* The graph's Program, with these marked for analysis/text/exact.h, whose places are added to the list. What
 * makes their small difference a large one is marked too, since a fix may be there. The caller releases the
 * result. */
const Program *rounding_mark(const DeclGraph *graph, const Codes *statements, Strings *places);
/* Whether the expression may make a large difference of a small one in its operand. */
bool rounding_is_magnified_by(const Code *user);
/* The first such expressions that the value comes to. The caller frees the array. */
Codes rounding_magnifiers(const Code *value);
/* All the arithmetic around the first operator that is marked; or NULL. */
const Code *rounding_marked_formula(const DeclGraph *graph);
