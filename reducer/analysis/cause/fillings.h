/* The code that fills a holder (see holders.h), also under the other names that it has had. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct Filling {
    const Decl *holder;
    const Source *source;
    Span text;          /* a statement, or an initialiser */
    const Code *site;   /* the statement; NULL for an initialiser */
    const Code *stored; /* the element that it puts there; may be NULL */
    const Code *length; /* the number of elements that it asks for; may be NULL */
} Filling;

typedef struct Fillings {
    Array(Filling) list; /* those of the nearest holder first */
    Decls holders;       /* and the functions that return one */
} Fillings;

/* With `of_sources`, also those of the holders that the loops around them walk through. The holder may be
 * NULL. So may `call`, which is that of the function that names the holder. */
Fillings fillings_of(const DeclGraph *graph, const Code *holder, const Code *call, bool of_sources);
/* What it gives to a term that takes an element, or with `is_count` their number. May be NULL. */
static inline const Code *filling_gives(const Filling *filling, bool is_count) {
    return is_count ? filling->length : filling->stored;
}
void fillings_free(Fillings *fillings);
/* By tokens alone: whether the name at that index is filled there. */
bool fillings_seem_at(const Source *source, size_t name);
