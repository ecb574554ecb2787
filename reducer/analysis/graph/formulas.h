/* A formula is a short function that only works numbers out of numbers, and chooses its way there. A wrong
 * branch shows in no one definition, so its whole text counts as arithmetic. */
#pragma once

#include "analysis/graph/graph.h"

/* The function may be NULL. */
bool decl_is_formula(const DeclGraph *graph, const Decl *function);
bool decl_is_short_function(const Decl *decl);
