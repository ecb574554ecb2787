/* Gives files and outputs other paths, with the includes and the recipe following. */
#pragma once

#include "base/map.h"
#include "passes/pass.h"

/* Whether every way to the file is one that relocate() can follow. */
bool relocate_can_move(const Program *program, const Source *source);
/* `stem` and `extension` joined, with a number between if `taken` has that already; it then has this one. */
const char *relocate_free_name(Map *taken, const char *stem, const char *extension, Arena *arena);
/* One whole proposal, or none if nothing changes. `paths` maps old paths of files and outputs to new ones. */
void relocate(const Program *program, const Map *paths, Proposals *out);
