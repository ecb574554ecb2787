/* Decides what white space stands before each token of a file. It reads the tokens and their syntax,
 * and none of the white space that they had, but where that is part of a macro's meaning. */
#pragma once

#include "analysis/syntax/syntax.h"
#include "program/lexical.h"

enum { LAYOUT_INDENT = 4 };

typedef enum Gap { GAP_NONE, GAP_SPACE, GAP_LINE, GAP_BLANK_LINE } Gap;

typedef struct Slot {
    const Node *leaf; /* the token in the tree; NULL in directives and where the grammar does not see it */
    Gap gap;
    unsigned indent; /* levels, if it starts a line */
} Slot;

typedef struct Layout {
    const Source *source;
    Slot *slots; /* one for each of tokens_of() */
    size_t count;
} Layout;

/* Whether a space stands between this token and the one before, on one line. */
bool layout_wants_space(const Layout *layout, size_t index);
/* Sets every gap and indent, given the leaves. */
void layout_break_lines(Layout *layout);

/* Whether the token is a direct child of a node of those types. */
static inline bool layout_is_in(const Layout *layout, size_t index, const char *types) {
    return index < layout->count && layout->slots[index].leaf &&
           node_is(layout->slots[index].leaf->parent, types);
}
