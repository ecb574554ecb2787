/* Which of a Program's files a step reads. Found from the text alone, and so too many rather than too few:
 * an #include counts in every branch of an #if, and a computed one stands for every header. */
#pragma once

#include "program/program.h"

typedef struct Include {
    Span line; /* the whole directive, with its line break */
    Span name; /* without quotes or brackets */
    bool angled, computed;
} Include;

typedef Array(Include) Includes;

/* The directives of a file, in order. They live as long as the Source. */
const Includes *includes_of(const Source *source);
/* The file of the Program that the directive means in this step; NULL for a system header. */
const Source *includes_resolve(const Program *program, const Step *step, const Source *from,
                               const Include *include);
/* The step's unit, then all that it includes, each once. The caller frees the array, which borrows the
 * Sources. */
Sources includes_closure(const Program *program, const Step *step);
