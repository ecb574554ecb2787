/* The diagnosis of a build that fails. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Writes the cause. Where the tool names only a symbol, it also gives `failure` the places that it stands
 * for.
 */
void diagnose_build(const Evidence *evidence, const Oracle *oracle, Failure *failure, Text *out);
/* If nvcc cannot compile for the architecture ("sm_70"), writes a sentence on that and returns true. */
bool diagnose_architecture(const Machine *machine, const char *architecture, Text *out);
