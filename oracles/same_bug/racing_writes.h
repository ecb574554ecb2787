/* A candidate may race only by writes that race in the project: its fix would mend no other. Which reads
 * racecheck names with a write is chance. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Their anchors, for the Notes. The caller releases the result. */
json_t *racing_writes_of(const Program *original, const ObservedFailures *failures);
bool racing_writes_grow(const Evidence *evidence, const Failure *race);
