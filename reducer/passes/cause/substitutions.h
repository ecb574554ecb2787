/* What of a cause's text can be copied into a new main, and what must be written otherwise. */
#pragma once

#include "analysis/cause/cause.h"
#include "passes/cause/needs.h"

/* A part of an evaluation's text that is written otherwise. */
typedef struct Substitution {
    Span span;
    const TracedValue *value; /* of a term */
    const Code *code;         /* else the operand of a sizeof, the kernel, or a name that needs its class */
} Substitution;

typedef Array(Substitution) Substitutions;

/* In the order of the text. The caller frees the array. */
Substitutions substitutions_of(const Cause *cause, const Evaluation *evaluation);
/* Whether it names an enumerator or a function as only its class can. */
bool code_needs_its_class(const Code *code);
/* Adds what the text around them needs. */
void substitutions_find_needs(const Cause *cause, const Evaluation *evaluation, TextNeeds *needs);

/* Whether its own statements can be copied. Else it must do with its recorded number, or with plain memory.
 */
bool value_can_be_computed(const Cause *cause, const TracedValue *value);
/* The value that it is a plain copy of, or else itself. */
const TracedValue *value_without_copies(const TracedValue *value);
bool value_is_pointer(const TracedValue *value);
