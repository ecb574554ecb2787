/* A variable, parameter or result converts its value to the declared type. Where a rewrite takes the
 * declaration away, the conversion must survive: `float half = 1; half / 2` is not `1 / 2`. */
#pragma once

#include "passes/kit/rewrite.h"

/* Whether the value can stand for `place`, which has that type, as it is. `place` may be NULL. */
bool conversion_is_needless(const Code *value, const Type *type, const Code *place);
/* The constant as a literal of that type, or NULL. */
const char *conversion_literal(const Code *value, const Type *type, const Code *place, Arena *arena);
/* Whether conversion_write can do it. */
bool conversion_is_possible(const Code *value, const Type *type, const Code *place);
/* Adds the value to the change that was begun last: as it is, as a literal, or with a cast. */
void conversion_write(Rewrite *rewrite, const Code *value, const Type *type, const Code *place);
