/* What the build made, and from what. A BuildNode is one output; a call that compiles and links is several.
 * Files are absolute here, as workspace_resolve gives them. */
#pragma once

#include "intake/project/files/invocation.h"
#include "intake/project/files/workspace.h"
#include "program/recipe.h"

typedef struct BuildNode BuildNode;

typedef struct Operand {
    Argument argument;
    char *file;                /* the unit, object or library that it names, where known */
    const BuildNode *producer; /* of that file as it was at the time, or NULL */
} Operand;

struct BuildNode {
    size_t index; /* in the graph */
    StepKind kind;
    char *file;
    const Invocation *invocation;
    Array(Operand) operands;
    Strings reads;   /* of a compile: the files that its preprocessor opened, other than the machine's */
    bool consumed;   /* another node reads it */
    bool superseded; /* a later node wrote the same file */
};

typedef struct BuildGraph {
    Invocations invocations;
    Array(BuildNode *) nodes; /* in the order of the calls */
    Map latest;               /* from a file to the last node that wrote it */
} BuildGraph;

/* Takes over the invocations. */
BuildGraph graph_new(const Workspace *workspace, Invocations invocations);
void graph_free(BuildGraph *graph);
/* Adds, as compiles, the failed calls that only preprocess a unit which `output` speaks of. A build that
 * lists dependencies first meets a missing header there. */
void graph_add_failed_preprocessing(BuildGraph *graph, const Workspace *workspace, const char *output);
/* The node that made the file, even if the build then moved or copied it there; else NULL. */
BuildNode *graph_producer(const BuildGraph *graph, const char *file);
/* The nodes that were not overwritten, sorted by file, so that the order of a parallel build does not show.
 * The caller frees the array. */
typedef Array(const BuildNode *) BuildNodes;
BuildNodes graph_results(const BuildGraph *graph);

bool kind_compiles(StepKind kind);
/* What a -Xlinker argument links: a path or "-lname"; else NULL. The caller frees the result. */
char *linker_operand(const Argument *argument, bool *whole_archive);
