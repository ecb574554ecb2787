/* The edits to text of one proposal in the making, which Cut and Rewrite both collect here. Unlike the edits
 * of a proposal they may come in any order, and they nest: a change swallows those within what it replaces,
 * and text that is copied takes along the changes within it. */
#pragma once

#include "passes/proposals.h"

typedef Array(Piece) Pieces;

typedef struct Change {
    const Source *source;
    Span span;
    Pieces pieces;
    size_t number; /* in the order of making, which insertions at one offset keep */
    bool is_open;  /* it is being written out, and so does not apply to its own copies */
} Change;

/* Zeroed is empty. */
typedef Array(Change) Changes;

/* Starts to replace the span, or with an empty one to insert; the calls that follow give the new text. */
void changes_begin(Changes *changes, const Source *source, Span span);
/* The text is borrowed, and has the origin of what it replaces. */
void changes_write(Changes *changes, const char *text);
/* The text keeps its own origin. */
void changes_copy(Changes *changes, const Source *source, Span span);
/* The same, with `others` applied to it. Their texts are copied into the arena. */
void changes_copy_with(Changes *changes, Changes *others, const Source *source, Span span, Arena *arena);

/* Adds them to the proposal that was begun last. Two that overlap in part are left to program_apply. */
void changes_propose(Changes *changes, Proposals *out);
void changes_free(Changes *changes);
