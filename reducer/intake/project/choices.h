/* Finds the commands that may show the failure. */
#pragma once

#include "intake/project/ctest_call.h"
#include "intake/project/run_choice.h"
#include "intake/project/steps/graph.h"

/* The CTest tests of the build folders among `inventory`; without any, the executables. `build` is the
 * command that made them. */
RunChoices choices_find(const Workspace *workspace, const BuildGraph *graph, const Strings *inventory,
                        const char *build);
/* The tests that the call would run. */
RunChoices choices_of_call(const Workspace *workspace, const Strings *inventory, const char *build,
                           const CtestCall *call);
void choices_free(RunChoices *choices);
