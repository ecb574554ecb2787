/* Bits as a person would write them in C++, without losing any that a kernel could tell apart. */
#pragma once

#include "intake/snapshot/source/kernel_types.h"

/* `kind` is a number's. The result is in the arena. */
const char *number_literal(uint64_t bits, size_t size, ValueKind kind, Arena *arena);
/* False for a NaN with a payload, which has no literal. */
bool number_has_literal(uint64_t bits, size_t size, ValueKind kind);
/* The plainest type of that size and kind. */
const char *number_type(size_t size, ValueKind kind);
/* What a type that ends in a star points to, without const and volatile. The result is in the arena. */
const char *pointee_type(const char *pointer, Arena *arena);
