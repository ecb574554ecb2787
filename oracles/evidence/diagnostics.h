/* Reads the errors out of what nvcc's stages, host compilers, linkers and NVRTC print. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Adds an ObservedFailure for each error in the log, with its shape as the reason, and as its stack
 * its place and then those that asked for the templates around it. Returns how many. */
size_t diagnostics_find(const Evidence *evidence, const char *log, const Oracle *oracle, const char *error,
                        ObservedFailures *out);
