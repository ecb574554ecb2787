/* The comparisons that let a statement run: a bound that is off by one, or a limit in the wrong unit, is a
 * mistake that no definition shows. */
#pragma once

#include "analysis/cause/definitions.h"

/* The conditions of the loops and `if`s around the code, and of the `if`s before it that would have left, as
 * far as they compare sizes. The innermost first; none in device code. The caller frees the array. */
Codes bounds_of(const Code *code);
/* The condition, of any kind, of the `if` that chose to assign or update the variable. May be NULL. */
const Code *bounds_choice_of(const Definition *definition);
