/* The preprocessor's lines in a file, and how its #if groups nest. Found from tokens alone. */
#pragma once

#include "program/lexical.h"

typedef struct Directive {
    size_t first, end; /* its tokens: the # is `first`, its name the next */
    Span line;         /* with its line break */
    unsigned depth;    /* how many #if groups lie around it; a group's own lines lie outside it */
    const struct Directive *next_branch; /* of an #if, #elif or #else: the #elif, #else or #endif after it */
} Directive;

typedef Array(Directive) Directives;

/* The caller frees the array. */
Directives directives_of(const Source *source);
/* `names` is one name, or several with spaces between: "if ifdef ifndef". */
bool directive_is(const Source *source, const Directive *directive, const char *names);
/* The #ifndef of an include guard around the whole file, or NULL. */
const Directive *directives_guard(const Source *source, const Directives *directives);
/* The #pragma once, or NULL. */
const Directive *directives_once(const Source *source, const Directives *directives);
