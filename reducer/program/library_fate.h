/* Which libraries are reduced after all: the project's own if the failing statement is in it. A copy that the
 * project merely uses stays as it is, also where its static_assert or its launch is what fails, as the
 * arguments came from the project. `library` is any file of one. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

bool library_holds_failure(const Program *program, const Source *library, const Failure *failure);
bool library_is_guilty(const Program *program, const Source *library, const Failure *failure);
/* The size that a user is told: a guilty library counts, also while the search has not come to it. */
Size program_counted_size(const Program *program, const Failure *failure);
