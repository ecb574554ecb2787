/* Which values make a CUDA call fail, by its error and the reason that the probe gives. */
#pragma once

#include "program/failure.h"

/* The Operands of a failed call. `call` and `reason` may be NULL. */
unsigned operands_of_call(int code, const char *call, const char *reason);
/* Whether the numbers among them matter. They do not where a pointer, a handle or a symbol is what is wrong.
 */
bool operands_are_numbers(int code, const char *reason);
