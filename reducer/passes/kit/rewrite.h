/* A Rewrite is one proposal in the making, which says the same in other words. Its changes nest; see
 * changes.h.
 *
 *     static bool resolve(Rewrite *rewrite, const Decl *alias) { ...; return true; }
 *     static void propose(const PassInput *input, Proposals *out) { rewrite_entities(input, out, resolve); }
 */
#pragma once

#include "analysis/graph/graph.h"
#include "passes/kit/changes.h"
#include "passes/pass.h"
#include "program/lexical.h"

typedef struct Rewrite {
    const DeclGraph *graph;
    const PassInput *input; /* set by rewrite_entities */
    Changes changes;
    bool may_grow; /* else it is proposed only if it adds no tokens */
    Preserves preserves;
    Arena arena;
} Rewrite;

/* Calls `attempt` for the entity of each declaration that no macro writes and that policy_keeps_name
 * leaves free, and proposes what it accepts. */
void rewrite_entities(const PassInput *input, Proposals *out, bool (*attempt)(Rewrite *, const Decl *));
/* Proposes it if `is_sound`, and frees it either way. */
void rewrite_finish(Rewrite *rewrite, bool is_sound, Proposals *out);
void rewrite_free(Rewrite *rewrite);

/* Starts to replace the span, or with an empty one to insert; the calls that follow give the new text. */
void rewrite_begin(Rewrite *rewrite, const Source *source, Span span);
/* The text has the origin of what it replaces. */
void rewrite_write(Rewrite *rewrite, const char *text);
/* The text keeps its own origin. */
void rewrite_copy(Rewrite *rewrite, const Source *source, Span span);
/* The same, with the changes of another Rewrite, which holds what differs between copies of one text. */
void rewrite_copy_with(Rewrite *rewrite, Rewrite *others, const Source *source, Span span);
/* An expression, in parentheses if its new place needs them. One with effects keeps its origin, on lines of
 * its own, as it may be the failing call; any other becomes part of the line that it joins. */
void rewrite_operand(Rewrite *rewrite, const Source *source, Span span);

void rewrite_replace(Rewrite *rewrite, const Source *source, Span span, const char *text);
void rewrite_delete(Rewrite *rewrite, const Source *source, Span span);
/* All of its declarations. */
void rewrite_delete_entity(Rewrite *rewrite, const Decl *entity);
/* Each token of the span that has one of these spellings. */
void rewrite_delete_words(Rewrite *rewrite, const Source *source, Span span, const char *spellings);

/* Items of a list, as one bit each. Those past the last bit are never chosen. */
typedef uint64_t Selection;
enum { SELECTION_SIZE = 64 };

static inline Selection selection_of(size_t index) {
    return index < SELECTION_SIZE ? (Selection)1 << index : 0;
}
/* With their commas. True if no item is left. */
bool rewrite_delete_items(Rewrite *rewrite, const Source *source, const Spans *items, Selection selection);
bool rewrite_delete_codes(Rewrite *rewrite, const Codes *items, Selection selection);
/* A base or a member initialiser, and the colon if it is the only one. */
void rewrite_delete_after_colon(Rewrite *rewrite, const Source *source, const Spans *items, size_t index);
