/* The differences between two versions of a file, cut where no token or comment is. */
#pragma once

#include "program/source.h"

/* `ranges` is the output of `diff -U0`. Adds hunks without context, each of which splits into the same tokens
 * alone as within its file, and has an old token unless the old file has none. */
void hunks_write(Text *out, const Source *before, const Source *after, const char *ranges);
