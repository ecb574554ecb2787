/* Finds the commands that may show the failure. */
#pragma once

#include "intake/project/run_choice.h"
#include "intake/project/steps/graph.h"

/* The CTest tests of the build folders among `inventory`; without any, the executables. `build` is the
 * command that made them. */
RunChoices choices_find(const Workspace *workspace, const BuildGraph *graph, const Strings *inventory,
                        const char *build);
void choices_free(RunChoices *choices);
