/* A Passage is a stretch of device code that one thread can work out anywhere, once it is given some numbers.
 * Those are its terms: the variables, fields, elements and results of calls that it takes from outside. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct Passage {
    const DeclGraph *graph;
    Codes statements;  /* in order, and of one file */
    const Code *value; /* an expression that comes after them; or NULL */
    Codes terms;       /* in the order of the text; a small array counts as one */
    bool computes;     /* it does more than copy numbers */
} Passage;

/* Finds the terms of its statements and value. False if it needs other threads, reads memory at places that
 * it works out itself, or may be left midway. */
bool passage_take_apart(Passage *passage);
const Source *passage_source(const Passage *passage);
/* Whether the span lies in one of its statements or its value. */
bool passage_holds(const Passage *passage, Span span);
/* Whether the term's place is worked out within it. Such a term is assigned to before it is read. */
bool passage_moves(const Passage *passage, const Code *term);
void passage_free(Passage *passage);

/* Whether the expression makes a number of numbers, with nothing but the language and the toolkit. */
bool code_is_arithmetic(const DeclGraph *graph, const Code *code);
bool code_is_assertion(const Code *code);
/* The `p` of a term `p.x`; else NULL. */
const Code *term_object(const Code *term);
/* Whether a variable can be declared so that the term's own text reads it. */
bool term_keeps_spelling(const Code *term);
/* Of an array of numbers; else 0. */
size_t term_length(const Code *term);
/* Whether it is the left side of a `=`. */
bool term_is_overwritten(const Code *term);
