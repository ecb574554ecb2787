/* How deep the braces of a source nest. */
#pragma once

#include "program/source.h"

/* The line of the first brace that lies more than `most` deep, or 0. */
uint32_t nesting_first_line_past(const Source *source, size_t most);
