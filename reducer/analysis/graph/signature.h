/* What a declaration's head says of when name lookup can choose it. The caller frees the arrays. */
#pragma once

#include "analysis/graph/graph.h"

/* The classes of which a function takes an object, or for which a class or variable is specialized: where one
 * of them is not in use, neither is the declaration. */
Decls signature_classes(const DeclGraph *graph, const Decl *decl);

/* Whether it is `using ns::name;`. */
bool signature_is_using(const Decl *decl);
/* What such a declaration brings in, as far as that is the Program's and is spelt there by its own scopes. */
Decls signature_brought_in(const DeclGraph *graph, const Decl *decl);
