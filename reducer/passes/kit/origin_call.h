/* Finds the call that a Failure began with in a Program's text, and spells the values that it was given. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* Text in one of a Program's files. `source` is NULL if there is none. */
typedef struct Excerpt {
    const Source *source;
    Span span;
} Excerpt;

typedef Array(Excerpt) Excerpts;

/* What is left, in one file, of the line that the frame names. The frame may be NULL. */
Excerpt origin_line(const Program *program, const Frame *frame);

/* The token that opens the list of the origin's call: the <<< of a launch, or the ( after the function's
 * name. Returns the file, or NULL if the call is not written out there, as within a macro. */
const Source *origin_call(const Program *program, const Failure *failure, size_t *open);

/* The number seen for a parameter, by its name in CUDA's headers, or NULL. */
const char *origin_value(const Failure *failure, const char *parameter);
/* A grid or a block as one would write it: "256" or "dim3(16, 16)". */
const char *origin_extent(Arena *arena, const uint32_t extent[3]);
