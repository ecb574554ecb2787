/* A linker misses a name that the project defines: for its linkage, its signature or the link order.
 * Deleting the definition gives the same message for another bug. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* For an undefined reference to a function whose name, by the text alone, a unit of the failed link defines:
 * the linkage by which it is sought, "C" or "C++". Else NULL. */
const char *unresolved_linkage(const Program *program, const Failure *failure);
/* For each undefined reference in a linker's output to an instance of a template, the builtin types and the
 * numbers among its arguments, which no reduction renames. The caller frees the list. */
Strings unresolved_instances(const char *output);
