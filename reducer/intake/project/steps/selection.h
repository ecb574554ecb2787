/* The part of a build that one run needs, on its way to becoming a Program. */
#pragma once

#include "intake/project/steps/graph.h"
#include "intake/project/steps/mentions.h"
#include "program/program.h"

typedef struct BuildSelection {
    const Workspace *workspace;
    const BuildGraph *graph;
    const char *run_folder; /* "." for the root */
    BuildNodes nodes;       /* each after those that it reads */
    bool *selected;         /* by a node's index */
    char **outputs;         /* by a node's index: its path in the Program, once chosen */
    Map sources;            /* from a path in the Program to its Source */
    Map read;               /* the set of those that a compiler opened; the others wait for other flags */
    Map first_names;        /* from a header's real file to its first path in the Program */
    Map searched;           /* the files whose includes were followed, with the folders used for that */
    Map altered;            /* the Sources that no longer match what the build compiled */
    bool runs_elsewhere;    /* so each file of the Program is sent there */
    Mentions mentions;
    Error error; /* the first, after which the rest is moot */
} BuildSelection;

BuildSelection selection_new(const Workspace *workspace, const BuildGraph *graph, const char *run_folder);
void selection_free(BuildSelection *selection);

/* Selects the node with all that it reads. Unless NULL, `output` is where the run expects it. */
void select_node(BuildSelection *selection, const BuildNode *node, const char *output);
/* Takes a file that nothing here builds into the Program, as `path`. */
void select_data(BuildSelection *selection, const char *path, const char *file);
/* Gives each selected node that has no path yet one that nvcc can read back. */
void selection_name_outputs(BuildSelection *selection);
/* The path in the Program of a prebuilt object or library; an absolute one if it stays outside.
 * The caller frees it. */
char *selection_prebuilt_path(const BuildSelection *selection, const char *file);

/* In select_code.c: a compile's unit and headers; and a file that the program compiles at run time. */
void select_code_of(BuildSelection *selection, const BuildNode *node);
void select_runtime_code(BuildSelection *selection, const char *file);
/* The header that -include means, or NULL if only the compiler knows. The caller frees the result. */
char *find_forced_include(const Workspace *workspace, const BuildNode *node, const Argument *argument);

/* In select_run.c: what the mentioned files and the rest of the project add. `inventory` lists the copy. */
void select_for_run(BuildSelection *selection, const Strings *inventory);
/* The command as it must read in the Program's folder. The caller frees the result. */
char *select_command(BuildSelection *selection, const char *command);
