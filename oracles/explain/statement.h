/* Reads the failing statement in the sources. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* The statement in a kernel, the check that failed, or the origin; NULL if none is in the project. */
const Frame *statement_frame(const Failure *failure);
/* On one line, without comments, and after the `if` whose block it opens; cut short if it is long. NULL if
 * the frame is NULL or not in the Program. The caller frees it. */
char *statement_text(const Program *program, const Frame *frame);

typedef struct HeapPointer {
    char *name, *allocator; /* "hits", "malloc" */
    Frame place;
} HeapPointer;

/* Finds a name in the statement that its function last set from malloc, calloc, realloc or new. With
 * `asserted`, the statement must assert only that this is not null. */
bool statement_heap_pointer(const Program *program, const Frame *frame, bool asserted, HeapPointer *found);
void heap_pointer_free(HeapPointer *pointer);
