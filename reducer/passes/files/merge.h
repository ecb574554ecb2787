/* The two halves of merging units into one: their text, and their steps. */
#pragma once

#include "passes/kit/units.h"

/* Adds to the current proposal a file at the path of `leader`, made of the units in that order. False if that
 * renames a part of the cause. */
bool merge_text(const PassInput *input, const UnitTexts *units, UnitText leader, Proposals *out);
/* Adds a recipe in which one step, linked where the first of the units was, compiles that file with the
 * leader's flags and what the others need. */
void merge_steps(const Program *program, const UnitTexts *units, UnitText leader, Proposals *out);
