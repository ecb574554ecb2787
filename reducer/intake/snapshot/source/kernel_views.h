/* A library's view of an array, such as a tensor accessor, takes hundreds of tokens to declare. Where a
 * kernel only indexes such a parameter and asks it for numbers, a plain pointer and those numbers do the
 * same. */
#pragma once

#include "intake/snapshot/source/kernel_types.h"

/* If the parameter is such a view, this rewrites its declaration and its uses in the UnitExcerpt, makes
 * `parameter` the pointer, and gives its value. The strings are in the arena. */
bool view_make_pointer(const KernelContext *context, const KernelFile *file, UnitExcerpt *excerpt,
                       Span declaration, const Text *bytes, KernelParameter *parameter, uint64_t *address,
                       Arena *arena);
