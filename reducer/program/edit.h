/* An Edit is one change to a Program, as data. Edits that are applied together all refer to the same base. */
#pragma once

#include "program/program.h"

/* New text is made of pieces, so that moved text keeps its origin. */
typedef struct Piece {
    const Source *source; /* copy `span` of this file of the base, as it is there... */
    Span span;
    const char *text; /* ...unless this is set: then write this, with the origin of `span`, or none without a
                         source */
    size_t size;      /* of `text`, where that may hold NULs; else 0 */
    Mark mark;        /* MARK_NONE: that of the text which it copies or stands for */
} Piece;

typedef enum EditKind {
    EDIT_REPLACE,         /* `span` of `path` becomes the pieces; an empty span inserts, no pieces delete */
    EDIT_CREATE_FILE,     /* `path`, of `file_kind`, is made of the pieces; a file of that name is replaced */
    EDIT_REMOVE_FILE,     /* `path` goes, with the steps that compile it and the arguments that read it */
    EDIT_REMOVE_STEP,     /* the step whose output is `path` goes, as in recipe_remove_step */
    EDIT_REMOVE_ARGUMENT, /* `argument` leaves the step whose output is `path`, or every step if that is NULL
                           */
    EDIT_SET_RECIPE,      /* `recipe` replaces the base's, before other edits change it */
} EditKind;

/* An Edit borrows all that it points to. */
typedef struct Edit {
    EditKind kind;
    SourceKind file_kind;
    const char *path;
    Span span;
    const Piece *pieces;
    size_t piece_count;
    const Argument *argument;
    const Recipe *recipe;
} Edit;

typedef Array(Edit) Edits;

/* What a group of edits leaves as it was. A higher level may touch more. */
typedef enum Preserves {
    PRESERVES_NOTHING,
    PRESERVES_EFFECTS, /* the code has another shape and does the same: a call is inlined, a sum is computed
                        */
    PRESERVES_MEANING, /* text is moved, renamed or laid out, and nothing that is used is cut */
    PRESERVES_CAUSE,   /* it is written from the traced cause, and so needs no guard */
} Preserves;

/* Equal edits count once. Deletions may overlap each other, and swallow replacements that lie within them.
 * Insertions at one offset keep their order. Any other overlap is a conflict, as are two different recipes,
 * or a change to text that another proposal moves (see edits_conflict); then the result is NULL.
 * So it is after a change within a library's file. Such a file can only be moved: created from one piece,
 * itself. Code that no step reads any more is dropped, as is the licence of a library that has gone. The
 * caller releases the result. */
const Program *program_apply(const Program *base, const Edit *edits, size_t count);

/* Whether two groups of edits, each sound alone, cannot be applied together. */
bool edits_conflict(const Edit *left, size_t left_count, const Edit *right, size_t right_count);
