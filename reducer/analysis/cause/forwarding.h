/* Calls of a library that only hand their arguments on to a constructor: make_unique, emplace_back and their
 * like. Their bodies are not the project's, so the graph has no use of the constructor for them. */
#pragma once

#include "analysis/graph/graph.h"

/* What the call gives the constructor's parameter of that index. NULL if it cannot reach the constructor. */
const Code *forwarding_argument(const DeclGraph *graph, const Code *call, const Decl *constructor,
                                size_t index);
