/* Where a run finds the shared libraries that its Program builds or brings. Candidates and repro.sh both put
 * these folders first in LD_LIBRARY_PATH, so that no installed library of the same name stands in. */
#pragma once

#include "program/program.h"

/* Relative to the folder of the run. The caller frees the list. */
Strings program_library_folders(const Program *program);
