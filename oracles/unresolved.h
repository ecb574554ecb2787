/* A linker misses a name that the project defines: for its linkage, its signature or the link order.
 * Deleting the definition gives the same message for another bug. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* Whether the failure is an undefined reference to a function whose name, by the text alone, a unit of the
 * failed link defines. */
bool unresolved_is_defined(const Program *program, const Failure *failure);
