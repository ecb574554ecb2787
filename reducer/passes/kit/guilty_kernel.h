/* Where the kernel that a Failure names is defined and compiled. Found by tokens, which is quick even among
 * hundreds of units. */
#pragma once

#include "passes/kit/origin_call.h"

typedef struct GuiltyKernel {
    const Step *step; /* compiles it */
    Sources closure;  /* what that step reads */
    Excerpt name;     /* in its definition; none where a macro or a system header defines it */
    size_t parameter_count;
    const char
        *attributes; /* those that limit a launch and have known values, as "__launch_bounds__(128) " */
} GuiltyKernel;

/* False if no step compiles it. Otherwise the caller frees `closure`; the strings lie in the arena. */
bool guilty_kernel_find(const Program *program, const Failure *failure, Arena *arena, GuiltyKernel *kernel);
