/* Whether an expression may be evaluated at another time than it is written. In doubt, it may not. */
#pragma once

#include "analysis/graph/graph.h"

/* An expression that is evaluated once, and then used through a variable's or parameter's name. */
typedef struct Binding {
    const Source *source;
    Span value;
    bool is_reference;
    uint32_t from; /* where the code starts that runs after it, in the file of the uses */
} Binding;

/* Whether it may be evaluated at the use instead. One with effects must have no other use. */
bool motion_may_delay(const DeclGraph *graph, Binding binding, const Code *use);
/* Whether it may be evaluated before the statement that holds it. */
bool motion_may_hoist(const DeclGraph *graph, const Code *code);
