/* Keeps the marked text of a cause (see Mark): edits may move it, but neither lose it nor multiply it. */
#pragma once

#include "program/edit.h"

/* `may_inline`: the edits keep the program's effects, so links may go. */
bool marked_text_survives(const Program *program, const Edit *edits, size_t count, bool may_inline);
