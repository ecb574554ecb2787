/* The commands that nvcc would run for one step, as `nvcc --dryrun` lists them. */
#pragma once

#include "base/process/process.h"

/* The host compiler preprocesses the unit once for the host and once for each architecture. */
typedef struct PreludeView {
    Strings words;  /* up to the unit, which is left out */
    size_t prelude; /* the index of "cuda_runtime.h", the first file that it is made to include */
    char *unit, *output;
} PreludeView;

typedef struct Stages {
    Strings environment; /* the command's own, then nvcc's */
    Array(PreludeView) views;
    Strings rest; /* all other stages, as shell text */
} Stages;

/* Lists them up to the last run of `last_tool`; all if that is NULL, or is not among them.
 * False if nvcc fails, or lists anything unexpected. The caller frees `stages` in any case. */
bool stages_list(const Command *nvcc, const char *last_tool, Stages *stages);
void stages_free(Stages *stages);
/* Runs words, which it takes, as one of the stages. */
Outcome stages_run(const Stages *stages, const Command *nvcc, Strings words);
/* Runs all but the views, up to the first that fails. Like `nvcc -v`, it prints each one first. */
Outcome stages_run_rest(const Stages *stages, const Command *nvcc);
/* The tool of the last stage that this output lists, or NULL. The caller frees it. */
char *stages_last_tool(const char *output);
