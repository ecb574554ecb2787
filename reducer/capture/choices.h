/* Finds the commands that may show the failure. */
#pragma once

#include "capture/capture.h"
#include "capture/graph.h"

/* The CTest tests of the build folders among `inventory`; without any, the executables. */
RunChoices choices_find(const Workspace *workspace, const Graph *graph, const Strings *inventory);
void choices_free(RunChoices *choices);
