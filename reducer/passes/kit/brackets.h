/* Lists and launch configurations, by tokens alone, so they are found in files that no parser follows.
 * Positions are indexes into tokens_of(source). */
#pragma once

#include "analysis/text/lexical.h"

/* The token that closes the (, [, { or <<< at `open`; the number of tokens if none does. */
size_t brackets_close(const Source *source, size_t open);
/* What the commas part between `open` and its closing token. With `declarations`, < and > are brackets too.
 * The caller frees the array. */
Spans brackets_items(const Source *source, size_t open, bool declarations);
