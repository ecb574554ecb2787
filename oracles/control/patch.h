/* The control's patch, applied to a candidate through its origins. */
#pragma once

#include "program/program.h"

#define PATCH_ADVICE "\n  make it against the project as it is now, with `diff -u` or `git diff`"

/* Applies the user's patch to the original with the `patch` program, and gives what that changed as a diff
 * with whole paths and exact lines, which the functions below take. NULL if it does not apply. The caller
 * frees it.
 */
char *patch_restate(const char *patch, const Program *original, Error *error);
/* Whether the diff fits the original, and changes one of its files. */
bool patch_fits(const char *diff, const Program *original, Error *error);
/* NULL if the candidate has rewritten some of the text that the diff changes. A change whose lines are all
 * gone is left out, as is a new file that nothing names. The caller releases the result. */
const Program *patch_apply(const char *text, const Program *candidate);
/* A diff, for `patch -p1`, between two Programs. The caller frees it. */
char *patch_between(const Program *before, const Program *after);
