/* Gives files and outputs other paths, with the includes and the recipe following. */
#pragma once

#include "base/map.h"
#include "passes/pass.h"

/* Whether every way to the file is one that relocate() can follow. */
bool relocate_can_move(const Program *program, const Source *source);
/* The paths that a file must not be given, as keys. */
Map relocate_taken_paths(const Program *program);
/* One whole proposal, or none if nothing changes. `wanted` maps old paths of files and outputs to new ones.
 * Libraries move too, as library_folders.h says. */
void relocate(const Program *program, const Map *wanted, Proposals *out);
