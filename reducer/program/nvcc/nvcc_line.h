/* What the command lines of nvcc and ptxas have in common. */
#pragma once

#include "base/map.h"
#include "program/recipe.h"

typedef struct NvccLine {
    bool builds; /* false if it makes nothing that a Step can: -E, -M, --version, --dryrun */
    StepKind kind;
    char *output, *output_folder; /* -o and -odir, or NULL */
    /* Without the mode, and without flags that do not change the output, such as -MD, -v and --threads.
     * A flag that nvcc does not know goes to the host compiler where the line asks for that. */
    Arguments arguments;
} NvccLine;

void nvcc_line_free(NvccLine *line);
void nvcc_arguments_free(Arguments *arguments);

/* The words, with each `@file` replaced by the words in that file. The caller frees the list. */
Strings nvcc_expand_files(const Strings *words, const Map *files);
