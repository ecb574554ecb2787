/* Finds the commands that may show the failure. */
#pragma once

#include "capture/capture.h"
#include "capture/graph.h"

/* The CTest tests of the build folders among `inventory`; without any, the executables. `build` is the
 * command that made them. */
RunChoices choices_find(const Workspace *workspace, const Graph *graph, const Strings *inventory,
                        const char *build);
void choices_free(RunChoices *choices);
