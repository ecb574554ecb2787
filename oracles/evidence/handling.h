/* What the source does with the result of a CUDA call. */
#pragma once

#include "oracles/evidence/trace.h"

/* Zeroed where the source is not known. It borrows from the Evidence. */
typedef struct Handling {
    const Source *source;
    bool used;          /* the statement does not discard the result */
    bool is_returned;   /* the function returns it untested */
    Span pending;       /* from the call to the end of the first statement that looks at the result */
    Span branches;      /* what that statement, if it is an `if` or a loop, runs depending on it */
    bool complains;     /* a string in the branches speaks of a failure */
    bool falls_through; /* they do not leave, and neither the result nor what they set decides a later exit */
} Handling;

/* Of the call that an "error" or "retrieved" event tells of. */
Handling handling_of(const Evidence *evidence, const json_t *event);
/* Whether the event's stack passes through a span of the Handling. */
bool handling_encloses(const Evidence *evidence, const Handling *handling, Span span, const json_t *event);
