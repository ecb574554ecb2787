/* Fills the cache from the user's own build, so that the first candidate compiles nothing. */
#pragma once

#include "runner/scratch.h"

/* Not while candidates are being built. */
void seed_cache(Scratch *scratch, const Program *program, const char *folder);
