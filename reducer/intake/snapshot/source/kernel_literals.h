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

/* Of a part of a parameter that has these bytes. */
uint64_t part_bits(const ValuePart *part, const Text *bytes);
/* Of a part that is no pointer. This result and the next are in the arena. */
const char *part_number(const ValuePart *part, uint64_t bits, Arena *arena);
/* The last name in its path. */
const char *part_field(const ValuePart *part, Arena *arena);
