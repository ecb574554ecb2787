/* The arithmetic around some repairs, taken apart so that it can be worked out anywhere. Its terms are the
 * numbers that it reads: variables, fields, elements, and the results of the project's functions. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct RepairedFormula {
    Decls steps;        /* locals that are set once, on the way from one repair to the last; in order */
    const Code *last;   /* the expression or assignment with the last repair */
    const Decl *holder; /* the last step, if `last` is its initialiser; else NULL */
    Codes terms;        /* in the order of the text */
} RepairedFormula;

/* False unless all the changed spans lie in one formula of the device's code, which computes something. The
 * caller frees the formula in any case. */
bool repaired_formula_find(const DeclGraph *graph, const Source *source, const Spans *changed,
                           RepairedFormula *formula);
/* The `p` of a term `p.x`; else NULL. */
const Code *term_object(const Code *term);
/* Whether a variable can be declared so that the term's own text reads it. */
bool term_keeps_spelling(const Code *term);
const Code *step_initializer(const DeclGraph *graph, const Decl *step);
void repaired_formula_free(RepairedFormula *formula);
