/* Holders are the containers, arrays and strings of the host. Names do not lead from what is put into one to
 * what is taken out. */
#pragma once

#include "analysis/graph/graph.h"

/* How a term takes its value from a holder. */
typedef struct Taking {
    const Code *holder; /* NULL if it does not */
    const Code *call;   /* of the term's function; NULL if that is not known */
    bool is_count;      /* it asks how much that holds */
    bool is_summary;    /* it is worked out from all the elements */
    bool is_walk;       /* it is each element in turn */
} Taking;

bool type_is_holder(const Type *type);
Taking holders_taking(const DeclGraph *graph, const Code *term);
/* The container of a call such as `list.at(index)`; else NULL. */
const Code *holders_asked_by(const DeclGraph *graph, const Code *call);
