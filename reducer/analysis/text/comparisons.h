/* Makes an assertion tell the operands of the comparison on which it fails. */
#pragma once

#include "program/edit.h"

/* It is followed by the comparison's rank in the assertion and its operands, with spaces between. */
#define COMPARISON_TOLD "cured-compared "

/* Of the assertion that came from `first` and the lines up to `last_line`. NULL if there is none that plainly
 * compares; else the caller releases the result, which builds only if the operands are numbers. */
const Program *comparisons_watch(const Program *program, Place first, uint32_t last_line);
bool comparisons_are_watched(const Program *program);
