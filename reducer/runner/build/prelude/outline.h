/* Preprocessed C++ as a list of the declarations in its namespaces, indexed by name.
 * It never changes, so threads share it. */
#pragma once

#include "base/map.h"
#include "runner/build/prelude/declaration.h"

typedef struct Declaration {
    size_t first, end; /* its tokens */
    Span span;         /* its text, with the directives before it */
    bool optional;     /* it matters only to code that spells its name */
} Declaration;

typedef struct Outline {
    PreludeCode code;
    size_t size;
    Array(Declaration) declarations;
    Map by_name; /* -> Indices of optional declarations */
} Outline;

/* Copies the text. */
Outline *outline_new(const char *text);
void outline_delete(Outline *outline);
