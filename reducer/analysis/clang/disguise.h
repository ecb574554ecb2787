/* A project may ask which compiler reads it, and libclang must take the branches that nvcc and gcc do. The
 * system's headers need the truth, so the questions are changed, and not the macros. */
#pragma once

#include "program/recipe.h"
#include "program/source.h"

/* The file with other names, of the same length, in its conditionals; NULL if it needs none. The caller
 * releases the result. */
const Source *disguised_source(const Source *source, const Step *step);
