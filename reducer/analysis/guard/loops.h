/* What makes a loop end. The failure may come in its first turn, but it must end once that is mended; and a
 * candidate in which the failure does not come would run until its time is up. */
#pragma once

#include "program/source.h"

/* Whether the span lies within a loop, and holds its step, its last way out, or its counter or comparison in
 * its condition. */
bool loops_may_not_end_without(const Source *source, Span span);
/* Whether the loop that starts at the token has a block, and only that can bring it to an end. */
bool loops_is_open(const Source *source, size_t keyword);
