/* What the build made, and from what. A Node is one output; a call that compiles and links is several.
 * Files are absolute here, as workspace_resolve gives them. */
#pragma once

#include "capture/invocation.h"
#include "capture/workspace.h"
#include "program/recipe.h"

typedef struct Node Node;

typedef struct Operand {
    Argument argument;
    char *file;           /* the unit, object or library that it names, where known */
    const Node *producer; /* of that file as it was at the time, or NULL */
} Operand;

struct Node {
    size_t index; /* in the graph */
    StepKind kind;
    char *file;
    const Invocation *invocation;
    Array(Operand) operands;
    Strings reads;   /* of a compile: the files that its preprocessor opened, other than the machine's */
    bool consumed;   /* another node reads it */
    bool superseded; /* a later node wrote the same file */
};

typedef struct Graph {
    Invocations invocations;
    Array(Node *) nodes; /* in the order of the calls */
    Map latest;          /* from a file to the last node that wrote it */
} Graph;

/* Takes over the invocations. */
Graph graph_new(const Workspace *workspace, Invocations invocations);
void graph_free(Graph *graph);
/* The node that made the file, even if the build then moved or copied it there; else NULL. */
Node *graph_producer(const Graph *graph, const char *file);
/* The nodes that were not overwritten, sorted by file, so that the order of a parallel build does not show.
 * The caller frees the array. */
typedef Array(const Node *) Nodes;
Nodes graph_results(const Graph *graph);

bool kind_compiles(StepKind kind);
/* What a -Xlinker argument links: a path or "-lname"; else NULL. The caller frees the result. */
char *linker_operand(const Argument *argument, bool *whole_archive);
