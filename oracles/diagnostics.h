/* Reads the errors out of what nvcc's stages, host compilers, linkers and NVRTC print. */
#pragma once

#include "oracles/oracle.h"

/* Adds a Sighting for each error in the log, with its shape as the reason, and its place if that lies in the
 * Program. Returns how many. */
size_t diagnostics_find(const Evidence *evidence, const char *log, const Oracle *oracle, const char *error,
                        Sightings *out);
