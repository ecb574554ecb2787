/* Puts text around expressions, for a build that watches them. */
#pragma once

#include "program/edit.h"

/* Text that is inserted at one end of an expression. */
typedef struct Insertion {
    const Source *source;
    uint32_t offset;
    bool closes;
    uint32_t other_end;
    size_t number; /* in the order of making */
    const char *text;
} Insertion;

typedef Array(Insertion) Wraps;

/* Borrows the texts. Of two wraps of one span, the first is the inner. */
void wraps_add(Wraps *wraps, const Source *source, Span span, const char *before, const char *after);
/* The prelude opens each unit that may read a wrap. NULL if they conflict; else the caller releases it. */
const Program *wraps_apply(const Program *program, Wraps *wraps, const char *prelude);

/* Inserts one piece, which the arena then holds. */
Edit insertion_edit(const Source *source, uint32_t offset, Piece piece, Arena *arena);
/* The same in the place of a span, whose line breaks stay. */
Edit replacement_edit(const Source *source, Span span, Piece piece, Arena *arena);
/* Includes a header of the system before that offset, and moves no line. Where there is no room for that, the
 * edit does nothing, and the recipe forces the header on each unit. */
Edit include_edit(const Source *source, uint32_t offset, const char *header, Recipe *recipe, Arena *arena);
