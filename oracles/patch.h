/* A unified diff against the original project, applied to a candidate through its origins. */
#pragma once

#include "program/program.h"

/* Whether the diff fits the original, and changes one of its files. */
bool patch_fits(const char *diff, const Program *original, Error *error);
/* NULL if the candidate has rewritten some of the text that the diff changes. A change whose lines are all
 * gone is left out. The caller releases the result. */
const Program *patch_apply(const char *diff, const Program *candidate);
/* A diff, for `patch -p1`, between two Programs with the same paths. The caller frees it. */
char *patch_between(const Program *before, const Program *after);
