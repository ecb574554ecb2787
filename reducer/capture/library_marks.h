/* Tells the files of libraries from the project's own code. */
#pragma once

#include "capture/workspace.h"
#include "program/program.h"

/* Takes the Program. In the result, the code of known public libraries, and that in the
 * `named` folders, is SOURCE_LIBRARY, and has its licence beside it. `named` may be NULL. */
const Program *libraries_mark(const Workspace *workspace, const Strings *named, const Program *program);
