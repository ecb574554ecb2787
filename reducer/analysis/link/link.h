/* Unites Parses into a DeclGraph. */
#pragma once

#include "analysis/clang/parse.h"

/* Takes over the units of `outline`, which has nothing else but its Program, and the Parses. */
DeclGraph *graph_link(DeclGraph outline, Parses parses);
void graph_delete(DeclGraph *graph);

/* A DeclGraph with what it owns; for the files of this folder. */
typedef struct LinkedGraph {
    DeclGraph graph;
    Arena arena;
    Parses parses;
} LinkedGraph;

/* By file, then as span_compare. */
int graph_compare(const Source *left, Span left_span, const Source *right, Span right_span);
void graph_settle_conditionals(LinkedGraph *linked);
/* Adds a use for each word that names something and that clang left unresolved. */
void graph_guess_uses(LinkedGraph *linked);
