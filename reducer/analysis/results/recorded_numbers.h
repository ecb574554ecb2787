/* How a number that a run has recorded is named and written in a reproducer. */
#pragma once

#include "analysis/graph/graph.h"

/* `points[i].x` becomes points_i_x, and `f(x)` f_result. It is no word of the term's file, and is added to
 * `taken`. */
const char *recorded_name(const Code *term, Strings *taken, Arena *arena);
/* With the fewest digits that give the same number. */
const char *recorded_literal(double value, bool is_float, Arena *arena);
/* Whether three digits tell the two apart. No more should then be compared: another fix, or the same on
 * another GPU, may give other last digits. */
bool recorded_differ_grossly(double one, double other);
