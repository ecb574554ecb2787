/* Makes a copy that keeps products look as up to date to its build system as the user's tree does. */
#pragma once

#include "intake/project/files/survey.h"

/* After the entries have been copied. */
void build_state_restore(const Workspace *workspace, const Entries *entries);
/* The set of files that rules of CMake or Ninja have made in the user's tree, by their paths in the copy. */
Map build_state_outputs(const Workspace *workspace, const Entries *entries);
