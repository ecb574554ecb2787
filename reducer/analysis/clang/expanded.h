/* What the real preprocessor makes of library headers. Their #ifs ask which compiler reads them, so clang's
 * answer would be wrong for nvcc. */
#pragma once

#include "program/machine.h"
#include "program/recipe.h"

/* `includes` is #include lines. Gives the same declarations with no macro, in up to three forms, the easiest
 * to cut first: as the host reads them, as the device does, and both under #ifdef __CUDA_ARCH__. Headers of
 * the C and C++ libraries stay #include lines. Empty if there is nothing else, or nvcc fails. The caller
 * frees it. */
Strings expanded_headers(const Machine *machine, const Step *step, const char *includes);
