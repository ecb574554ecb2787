/* A linker misses a name that the project defines: for its linkage, its signature or the link order.
 * Deleting the definition gives the same message for another bug. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* For an undefined reference to a function whose name, by the text alone, a unit of the failed link defines:
 * the linkage by which it is sought, "C" or "C++". Else NULL. */
const char *unresolved_linkage(const Program *program, const Failure *failure);
