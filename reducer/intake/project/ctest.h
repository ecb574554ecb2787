/* Restates CTest's tests as commands of a Program. */
#pragma once

#include "intake/project/ctest_call.h"
#include "intake/project/files/workspace.h"
#include "intake/project/run_choice.h"

/* The tests of a build folder of the copy, each after those that it depends on. `folder` is absolute, and
 * `build` is the command that made it. A `call`, which may be NULL, chooses among them. */
RunChoices ctest_choices(const Workspace *workspace, const char *folder, const char *build,
                         const CtestCall *call);
