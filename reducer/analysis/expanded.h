/* What the real preprocessor makes of library headers. Their #ifs ask which compiler reads them, so clang's
 * answer would be wrong for nvcc. */
#pragma once

#include "program/machine.h"
#include "program/recipe.h"

/* `includes` is #include lines. The result has the same declarations with no macro, and no #if but on
 * __CUDA_ARCH__; headers of the C and C++ libraries stay #include lines. NULL if there is nothing else, or
 * nvcc fails. The caller frees it.
 */
char *expanded_headers(const Machine *machine, const Step *step, const char *includes);
