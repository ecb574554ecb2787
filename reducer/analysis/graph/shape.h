/* The parts of a declaration, found from its tokens: libclang tells only its rough extent and its name. */
#pragma once

#include "analysis/graph/graph.h"

/* Needs `kind`, `flags`, `name`, `source`, `whole`, the start of `name_span`, and a function's `body`.
 * Returns whether a comma follows, and with it another declarator. */
bool shape_complete(Decl *decl);
