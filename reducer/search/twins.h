/* Passes often propose the same cut with other white space. The first of them stands for all. */
#pragma once

#include "base/map.h"
#include "program/program.h"

/* Whether the set has a cut of `base` that leaves the same tokens, from the same lines. If not, it now has.
 */
bool twins_has_seen(Map *seen, const Program *base, const Program *cut);
