/* A Tweak is one small slip, undone: another operator, name, number or type. One that makes a program pass
 * its own check is a repair. */
#pragma once

#include "analysis/graph/graph.h"

/* How often people make that slip, for the number of changes that it takes to try. */
typedef enum Likelihood { SLIP_COMMON, SLIP_KNOWN, SLIP_RARE, SLIP_FAR_FETCHED } Likelihood;

typedef struct Tweak {
    const Source *source;
    Span span;
    const char *text; /* in its place */
    const char *twin; /* another text, where the real fix may as well choose that; or NULL */
    Likelihood likelihood;
    const Code *code;  /* that is changed; NULL for a declaration's type */
    const Decl *owner; /* the declaration whose text holds it */
    const Decl *needs; /* what the text names anew; or NULL */
    size_t number;     /* in the order of making */
} Tweak;

typedef struct Tweaks {
    const DeclGraph *graph;
    Array(Tweak) list;
    Arena arena;
} Tweaks;

/* Copies the text, on one line. The result is valid until the next is added. */
Tweak *tweaks_add(Tweaks *tweaks, const Code *code, Span span, const char *text, Likelihood likelihood);
/* The text of the expression, as it is or so that it can be any operator's operand. */
const char *tweaks_text(Tweaks *tweaks, const Code *code);
const char *tweaks_operand(Tweaks *tweaks, const Code *code);
/* Puts ` + 1` or the like after the expression, with the parentheses that this takes. */
Tweak *tweaks_append(Tweaks *tweaks, const Code *code, const char *tail, Likelihood likelihood);
/* Puts two parts of the code in each other's place. */
void tweaks_swap(Tweaks *tweaks, const Code *code, const Code *first, const Code *second,
                 Likelihood likelihood);
/* Whether the expression is a whole value: that of a variable, an argument, a subscript or the like. */
bool code_is_whole_value(const Code *code);
/* For qsort: the likelier first. */
int tweaks_compare(const void *left_slot, const void *right_slot);
void tweaks_free(Tweaks *tweaks);

/* The Program with the change made. The caller releases it. */
const Program *tweak_apply(const Program *program, const Tweak *tweak);
/* The text of a span around it, with the change made. The caller frees it. */
char *tweak_text_within(const Tweak *tweak, Span around);
/* The statement, condition or declaration that holds it. */
Span tweak_context(const Tweak *tweak);
/* "`i < n` to `i <= n` at main.cu:4, in scale", without comments. The caller frees it. */
char *tweak_words(const Tweak *tweak);
/* As patch_restate would give it. The caller frees it. */
char *tweak_patch(const Tweak *tweak);
/* The graph's Program with what each changes marked as a cause, and its context as links. The caller releases
 * it. */
const Program *tweaks_mark(const DeclGraph *graph, const Tweak *tweaks, size_t count);
