/* How a traced value is written down: its name, its type and its number. The strings lie in the arena. */
#pragma once

#include "analysis/cause/cause.h"

/* What the value is in the text: the term, or the place whose address that is. */
const Code *value_place(const TracedValue *value);
/* The project's own name for it, or else one that is made from the term. */
const char *value_name(const TracedValue *value, Arena *arena);
/* One that is made from the term, for where the first is taken: "source_width". */
const char *value_long_name(const TracedValue *value, Arena *arena);
/* Whether that name says something that the statement around it does not. */
bool value_has_own_name(const TracedValue *value);
/* Valid in any scope, unless it names a parameter of a template. NULL if it is not known. */
const char *value_type(const TracedValue *value, Arena *arena);
/* A literal of the recorded number. NULL if it has none, or is a pointer. */
const char *value_literal(const DeclGraph *graph, const TracedValue *value, Arena *arena);
/* The literal as it can stand for the code: an overload, a division or an overflow may depend on the type. */
const char *literal_for(const Code *code, const char *type, const char *literal, Arena *arena);
/* "int n" or "float *data" or "char name[64]", split at the name. */
typedef struct Declarator {
    const char *before, *after;
} Declarator;

Declarator declarator_of(const char *type, Arena *arena);

/* The bytes that the failing call may touch: its count, or its rows. */
uint64_t extent_of_call(const Failure *failure);
