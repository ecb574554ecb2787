/* Where a program says how much memory it wants. With less, it would fail for another reason. */
#pragma once

#include "program/source.h"

typedef enum Allocator {
    ALLOCATOR_NONE,
    ALLOCATOR_HEAP,  /* malloc and its kin, new[], a __device__ array: an overflow mostly goes unnoticed */
    ALLOCATOR_OTHER, /* any other function with "lloc" in its name, such as cudaMalloc */
} Allocator;

/* Whose size stands in the bracket that opens at that token. */
Allocator allocations_opened_at(const Source *source, size_t opener);
/* Whether the span lies within the size of an ALLOCATOR_HEAP. */
bool allocations_size_holds(const Source *source, Span span);
