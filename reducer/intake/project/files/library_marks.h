/* Tells the files of libraries from the project's own code. */
#pragma once

#include "intake/project/files/invocation.h"
#include "intake/project/files/workspace.h"
#include "program/program.h"

/* Sets `workspace->libraries`: the named folders, and the known libraries that the build read and that are
 * installed in a folder of their own, such as /opt/cutlass or site-packages/torch. */
void libraries_find_installed(Workspace *workspace, const Strings *named, const Invocations *invocations);

/* Takes the Program. In the result, the code of known public libraries, and that in the
 * `named` folders, is SOURCE_LIBRARY, and has its licence beside it. `named` may be NULL. */
const Program *libraries_mark(const Workspace *workspace, const Strings *named, const Program *program);
