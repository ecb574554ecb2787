/* Fills the cache from the user's own build, so that the first candidate compiles nothing. */
#pragma once

#include "runner/workshop.h"

/* Not while candidates are being built. */
void seed_cache(Workshop *workshop, const Program *program, const char *folder);
