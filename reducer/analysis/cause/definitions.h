/* All the code that may have given a term its value, as far as the text tells. */
#pragma once

#include "analysis/graph/graph.h"

typedef enum DefinitionKind {
    DEFINED_BY_VALUE,     /* `text` is what is assigned, passed or returned */
    DEFINED_BY_ARGUMENTS, /* `text` is the "(1, 2)" or "{1, 2}" of an initialiser */
    DEFINED_BY_UPDATE,    /* `text` changes it in place: `x += 2`, `desc.width = 8`, `list.resize(8)` */
    DEFINED_BY_CUDA_CALL, /* `text` is a call that stores into it */
    DEFINED_OTHERWISE,    /* `text` may write it in a way that cannot be followed */
} DefinitionKind;

typedef struct Definition {
    DefinitionKind kind;
    const Decl *variable; /* or the function that returns it */
    const Source *source;
    Span text;
    const Decl *function; /* that holds the text; may be NULL */
    const Code *site;     /* a sample of this tells when it was made, and with which value; may be NULL */
    const Code *call;     /* that passes it, or the CUDA call */
    const Code *argument; /* of that call; it has samples too, for where no stack tells the call */
    const Decl *callee;   /* that may write it, and whose body has not been read */
    bool is_initial;      /* it comes with the variable */
} Definition;

typedef Array(Definition) TermDefinitions;

/* Where it runs; may be NULL. */
static inline const Code *definition_code(const Definition *definition) {
    return definition->call ? definition->call : definition->site;
}

/* The list in braces that it is an item of; may be NULL. */
static inline const Code *definition_list(const Definition *definition) {
    const Code *around = definition->site ? definition->site->parent : NULL;
    return around && around->kind == CODE_LIST ? around : NULL;
}

/* As `most = std::max(most, size)` and `most = {max(most.x, x), max(most.y, y)}` do. */
bool definition_seeks_extreme(const Definition *definition);

/* The variable or field that the term reads, or whose element it reads; or the function that it calls. NULL
 * if that is not the project's. */
const Decl *definitions_subject(const DeclGraph *graph, const Code *term);
/* The caller frees these. */
TermDefinitions definitions_of(const DeclGraph *graph, const Code *term);
/* What may have been meant for the variable, but sets a local that hides it, or a parameter that copies it.
 */
TermDefinitions definitions_astray(const DeclGraph *graph, const Decl *variable);
/* The calls that free or destroy what the variable holds. */
Codes definitions_releases(const Decl *variable);
