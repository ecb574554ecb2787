/* Turns a selected node into a Step, whose paths hold in any folder that the Program is written to. */
#pragma once

#include "intake/project/steps/selection.h"
#include "program/machine.h"

/* The outputs must have been named. `as_built` says whether the file that the build left is what the Step
 * would make. The caller frees the result. */
Step restate_node(BuildSelection *selection, const BuildNode *node, const Gpu *gpu, bool *as_built);

/* For restate_link.c. */
typedef struct Restating {
    BuildSelection *selection;
    const BuildNode *node;
    const Gpu *gpu;
    Step step;
    bool as_built;
} Restating;

/* Adds an argument, unless the step has it. `meaning` is its value without nvcc's escapes. */
void restate_add(Restating *restating, ArgumentRole role, const char *option, const char *meaning,
                 const char *reads);
/* Any flag that neither names a file to link nor tells where to find one. */
void restate_flag(Restating *restating, const Argument *argument);
void restate_link(Restating *restating);
