/* Finds the functions, classes and macros of a Program, and which of them names which, by tokens alone. */
#pragma once

#include "program/program.h"

typedef struct NamedBody {
    const Source *source;
    size_t name; /* the index of its token */
    Span body;
    bool is_function;
} NamedBody;

/* A class comes before its methods. */
typedef Array(NamedBody) NamedBodies;

/* The caller frees the array. */
NamedBodies named_bodies_of(const Program *program);
/* Whether the text lies in what has that name, in what that names, and so on. True for an unknown name. */
bool named_bodies_may_reach(const NamedBodies *bodies, const char *name, const Source *source, Span span);
/* Whether the token may make threads wait for each other: it is a barrier, or starts a statement that is only
 * a call or assembly. */
bool token_may_be_barrier(const Source *source, size_t at);
