/* The comparisons that let a statement run: a bound that is off by one, or a limit in the wrong unit, is a
 * mistake that no definition shows. */
#pragma once

#include "analysis/cause/definitions.h"

/* The conditions of the loops and `if`s around the code, and of the `if`s before it that would have left, as
 * far as they compare sizes. The innermost first; none in device code. The caller frees the array. */
Codes bounds_of(const Code *code);
/* The condition, of any kind, of the `if` in whose branch the code's own statement stands. Both may be NULL.
 */
const Code *bounds_test_around(const Code *code);
/* The same, if that chose to assign or update a variable from outside. */
const Code *bounds_choice_of(const Definition *definition);
/* The condition of the `?:`, or of the `if` with an `else`, that chose this call of CUDA and not another way.
 */
const Code *bounds_fork_of(const Code *call);
/* In device code: the conditions of the branches and loops around the code, and of the ways out before it.
 * The caller frees the array. */
Codes bounds_on_device(const Code *code);
