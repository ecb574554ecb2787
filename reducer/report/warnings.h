/* repro.sh builds before it runs, so the compilers' warnings are mixed with what the program prints. */
#pragma once

#include "base/text.h"

/* The output without them. Adds the first line of each distinct warning to `headlines`.
 * The caller frees the result. */
char *warnings_take_out(const char *output, Strings *headlines);
