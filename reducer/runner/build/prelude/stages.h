/* The commands that nvcc would run to compile one CUDA unit, as `nvcc --dryrun` lists them. */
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
    Text rest; /* all later stages, as a shell script */
} Stages;

/* False if nvcc fails, or lists anything unexpected. The caller frees `stages` in any case. */
bool stages_list(const Command *nvcc, Stages *stages);
void stages_free(Stages *stages);
/* Runs words, which it takes, as one of the stages. */
Outcome stages_run(const Stages *stages, const Command *nvcc, Strings words);
