/* Makes a copy that keeps products look as up to date to its build system as the user's tree does. */
#pragma once

#include "intake/project/files/survey.h"

/* After the entries have been copied. */
void build_state_restore(const Workspace *workspace, const Entries *entries);
