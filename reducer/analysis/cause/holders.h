/* Containers, arrays and strings of the host. Names do not lead from what is put into one to what is taken
 * out, so this finds the code that fills it, also under the other names that it has had. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct Filling {
    const Decl *holder;
    const Source *source;
    Span text;          /* a statement, or an initialiser */
    const Code *site;   /* the statement; NULL for an initialiser */
    const Code *stored; /* the element that it puts there; may be NULL */
} Filling;

typedef struct Fillings {
    Array(Filling) list; /* those of the nearest holder first */
    Decls holders;       /* and the functions that return one */
} Fillings;

/* How a term takes its value from a holder. */
typedef struct Taking {
    const Code *holder; /* NULL if it does not */
    bool is_count;      /* it asks how much that holds */
    bool is_summary;    /* it is worked out from all the elements */
    bool is_walk;       /* it is each element in turn */
} Taking;

Taking holders_taking(const DeclGraph *graph, const Code *term);
/* The container of a call such as `list.at(index)`; else NULL. */
const Code *holders_asked_by(const DeclGraph *graph, const Code *call);
/* With `of_sources`, also those of the holders that the loops around them walk through. The holder may be
 * NULL. */
Fillings holders_fillings(const DeclGraph *graph, const Code *holder, bool of_sources);
void fillings_free(Fillings *fillings);
/* By tokens alone: whether the name at that index is filled there. */
bool holders_seem_filled(const Source *source, size_t name);
