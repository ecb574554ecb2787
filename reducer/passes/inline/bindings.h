/* What the names in a callee's text come to mean at one call. For expansion.c and constructions.c. */
#pragma once

#include "passes/kit/rewrite.h"

typedef struct Callee {
    const Decl *function; /* NULL for a lambda */
    const Code *body;
    Decls parameters;
    Span whole;
} Callee;

typedef struct Expansion {
    Rewrite *rewrite;
    Rewrite changes; /* to the callee's text, for this call alone */
    const Callee *callee;
    const Source *source; /* of the callee */
    const Code *call;
    Codes arguments;
    Selection kept;      /* the arguments that are evaluated before the body */
    Span kept_object;    /* the same for the object of a method, which is then called `self` */
    const char *opening; /* what stands before that object in the declaration of `self` */
    const Code *ending;  /* the body's last statement, if that is a return */
    const Code *result;  /* its value, or NULL */
} Expansion;

/* Each parameter becomes its argument where that means the same; the other arguments are kept. */
bool bindings_bind_parameters(Expansion *expansion);
/* Puts `object`, which is "a ." or "p ->", before the members that the body names. */
void bindings_bind_members(Expansion *expansion, const char *object);
/* The same for the `a.` or `p->` of a call, which is kept if the body cannot evaluate it again. */
bool bindings_bind_object(Expansion *expansion, Span access);
/* Renames the callee's variables that would hide a name in that text of the caller. */
void bindings_avoid_names(Expansion *expansion, Span neighbours);
/* The same, and then declares what was kept. */
void bindings_write_locals(Expansion *expansion, Span neighbours);
/* Copies text of the callee, with these bindings. */
void bindings_copy(Expansion *expansion, Span span);

/* Writes a constructor in the place of its call. */
bool constructions_write(Expansion *expansion);
