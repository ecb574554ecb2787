/* How many candidates got how far. */
#pragma once

#include <stddef.h>

typedef struct Counts {
    size_t proposed;
    size_t gated; /* refused before nvcc */
    size_t built;
    size_t broken; /* refused by nvcc */
    size_t accepted;
} Counts;
