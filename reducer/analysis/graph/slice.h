/* A backward slice: the statements of some functions that chosen statements depend on. It follows names,
 * not addresses: a statement that mentions a pointer is taken to write through it. */
#pragma once

#include "analysis/graph/graph.h"

typedef enum Need {
    NEED_DECLARATIONS, /* only those of the variables that are named; no branch or loop around them */
    NEED_TESTS,   /* also the heads of those branches and loops, and what sets a local that begins without a
                     value */
    NEED_WRITERS, /* and what may set those variables or the device's state, with its branches and loops */
    NEED_ALL_BEFORE,
} Need;

typedef enum Keeping { KEEP_NOTHING, KEEP_SHELL /* around something that is kept */, KEEP_WHOLE } Keeping;

typedef struct Slice Slice;

Slice *slice_new(const DeclGraph *graph, Need need);
void slice_delete(Slice *slice);
/* Keeps the statement of its function that holds the code. What is named in `spared` is not needed. */
void slice_add(Slice *slice, const Code *code, const Spans *spared);
/* From now on, a statement that reaches an object only through its fields counts as touching only those. */
void slice_tell_fields_apart(Slice *slice);
/* From now on, the statements in this body of a lambda are kept or dropped one by one. */
void slice_open_lambda(Slice *slice, const Code *body);
void slice_need(Slice *slice, const Decl *variable);
/* Lets statements of the function count up to that offset, as if they could run before those that were added.
 */
void slice_extend(Slice *slice, const Decl *function, uint32_t horizon);
/* Adds what the statements so far depend on. */
void slice_close(Slice *slice);

Keeping slice_keeps(const Slice *slice, const Code *code);
bool slice_needs(const Slice *slice, const Decl *variable);
/* Those that statements were added from. */
const Decls *slice_functions(const Slice *slice);

/* The smallest thing around the code that a slice keeps or drops as one: a simple statement, a condition, a
 * member's initialiser. A lambda is part of the statement that it stands in. */
const Code *slice_leaf(const Code *code);
/* The same, but that the lambdas which were opened are not. */
const Code *slice_leaf_in(const Slice *slice, const Code *code);
