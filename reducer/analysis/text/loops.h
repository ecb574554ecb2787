/* Finds loops by tokens alone. */
#pragma once

#include "program/source.h"

/* The for, while and do statements that touch the span, the outer before the inner. The caller frees the
 * array. */
Spans loops_around(const Source *source, Span span);
