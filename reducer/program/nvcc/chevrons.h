/* nvcc takes `kernel << <1, 2>> >()`, as Visual Studio and older formatters write a launch. clang and
 * tree-sitter do not. */
#pragma once

#include "base/text.h"

/* Closes the gaps within the brackets of each launch. All other text keeps its offset. */
void chevrons_join(Text *code);
