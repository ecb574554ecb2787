/* Where the build is meant to fail in one tool, nothing that comes after that tool can matter. */
#pragma once

#include "runner/build/tasks.h"

/* Sets `last_tool` and `is_moot`. `failing_tool` may be NULL, and outlives the tasks. */
void shortcut_plan(Tasks *tasks, const char *failing_tool);
