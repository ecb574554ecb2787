/* Writes the body of a function, method, constructor or lambda in the place of one call. */
#pragma once

#include "passes/inline/bindings.h"

/* False if that cannot be done there. `object` is the `a.` or `p->` of a method's call, the `f(` of a
 * functor's, or empty.
 */
bool expansion_write(Rewrite *rewrite, const Callee *callee, const Code *call, Span object);
