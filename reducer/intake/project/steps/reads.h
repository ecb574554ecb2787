/* Which files each compile read, as the shim saw its preprocessors open them. */
#pragma once

#include "intake/project/files/invocation.h"
#include "intake/project/files/workspace.h"

/* Leaves in each FileRead the absolute paths of what is not the machine's. A precompiled header gives way to
 * the files that it was made from. */
void reads_locate(const Workspace *workspace, Invocations *invocations);
/* After that: what the call read for one of its `units`, each file once. The caller frees the list. */
Strings reads_of_unit(const Invocation *invocation, const char *unit, const Strings *units);
