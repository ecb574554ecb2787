/* Ninja remembers a hash of each command that it ran, and the headers that each read. Both hold the
 * project's path, so in a copy it would take everything for out of date. */
#pragma once

#include "intake/project/files/workspace.h"

/* Makes the copied logs of a folder, which is relative to the project, speak of the copy. What was out of
 * date stays so, and what cannot be carried over is built again. */
void ninja_logs_redirect(const Workspace *workspace, const char *folder);
