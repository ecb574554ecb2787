/* Finds the check in the sources that printed a line of a program's output. */
#pragma once

#include "oracles/evidence/evidence.h"

/* The place of the string literal that accounts for most of the line, else where the program called exit;
 * empty if neither is known. `line` may be NULL. */
Frames check_behind(const Evidence *evidence, const char *line);
/* The index from which no event can have led to the failed check. Tests go on after one that fails, so where
 * the stacks name that one, it is the end of its events; else the end of all. */
size_t check_end(const Evidence *evidence);
/* Whether the output tells of a failed `assert` in the project's own code. */
bool check_is_own_assert(const Evidence *evidence);
/* "failed assertion sum == 6", if such a one aborts the program after it has downloaded what a real GPU
 * computed. Where a wrong result is sought, also the words of an uncaught exception that the project's own
 * code throws then. Else NULL. The caller frees it. */
char *check_that_aborts(const Evidence *evidence);
