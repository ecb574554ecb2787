/* Leaves out of an outline the declarations that the code after it cannot mean. */
#pragma once

#include "runner/build/prelude/outline.h"

/* Adds each word of the C++ text to the set. */
void words_collect(Map *words, const char *text, size_t size);
/* Appends what remains, each token on its old line. `spelt` has the words of the code after the outline,
 * and gains those of what remains. */
void prune(const Outline *outline, Map *spelt, Text *out);
