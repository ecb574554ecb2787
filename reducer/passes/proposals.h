/* What a pass hands to the search. A proposal is a group of edits that stand or fall together:
 *
 *     proposals_begin(out);
 *     proposals_delete(out, source, declaration);
 *     proposals_replace(out, source, use, "0");
 *
 * Each call adds to the proposal that was begun last. Strings and recipes are copied. */
#pragma once

#include "program/edit.h"

typedef struct Proposal {
    Edits edits;
    /* For the report, what it would mean if this worked, such as "without `-rdc=true`" or
     * "if b.cu is linked first"; the search adds what happens then. NULL if it is not worth telling. */
    const char *condition;
    const char *subject; /* of a PASS_SCALE or STAGE_PRIVATE proposal: what is being shrunk */
    Hash premise; /* of what else decides whether it works: when that changes, a refusal is forgotten */
    Preserves preserves;
    bool needs_whole_check; /* set by the search, as the policy says */
} Proposal;

/* Zeroed is empty. A proposal without edits is ignored. */
typedef struct Proposals {
    Array(Proposal) list;
    Arena arena; /* a pass may use it for its own strings */
    Array(Recipe *) recipes;
} Proposals;

void proposals_begin(Proposals *out);
/* Takes back the proposal that was begun last. */
void proposals_abandon(Proposals *out);
__attribute__((format(printf, 2, 3))) void proposals_condition(Proposals *out, const char *format, ...);
__attribute__((format(printf, 2, 3))) void proposals_subject(Proposals *out, const char *format, ...);
void proposals_premise(Proposals *out, Hash premise);
void proposals_preserve(Proposals *out, Preserves preserves);

void proposals_delete(Proposals *out, const Source *source, Span span);
/* The new text has the origin of the old. With an empty span, it is inserted and has none. */
void proposals_replace(Proposals *out, const Source *source, Span span, const char *text);

/* These two start an edit whose text is then given, piece by piece, through the four that follow. */
void proposals_rewrite(Proposals *out, const Source *source, Span span);
void proposals_create_file(Proposals *out, const char *path, SourceKind kind);
void proposals_copy(Proposals *out, const Source *source, Span span);
void proposals_write(Proposals *out, const char *text);
/* Its text must lie in the arena. */
void proposals_add_piece(Proposals *out, Piece piece);
/* Bytes that may be NULs. They are not copied, and lie in the arena. */
void proposals_write_bytes(Proposals *out, const char *bytes, size_t size);
/* New text that stands for `span`, and so has its origin. */
void proposals_write_for(Proposals *out, const char *text, const Source *source, Span span);

void proposals_remove_file(Proposals *out, const char *path);
void proposals_remove_step(Proposals *out, const char *output);
/* From every step if `output` is NULL. The argument belongs to the base Program. */
void proposals_remove_argument(Proposals *out, const char *output, const Argument *argument);
/* Returns a copy of `base`, to be changed in place: the proposal sets it as the recipe. */
Recipe *proposals_change_recipe(Proposals *out, const Recipe *base);

void proposals_free(Proposals *out);
