/* With a smaller block from malloc or new[], a program overflows its heap and mostly runs on unnoticed. */
#pragma once

#include "program/source.h"

/* Whether the span lies within the size of such a block. */
bool allocations_size_holds(const Source *source, Span span);
