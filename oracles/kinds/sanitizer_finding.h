/* What other parts need of the oracles for compute-sanitizer's findings. */
#pragma once

#include "oracles/evidence/oracle.h"

/* The name that --tool takes for this oracle. */
const char *sanitizer_tool_of(const Oracle *oracle);
/* racecheck only warns of a race within one warp, which a vendor may take for a harmless idiom. */
bool finding_is_warning(const Failure *failure);
/* Whether it is a race within a warp, or between two writes. */
bool finding_is_mild_race(const ObservedFailure *finding);
/* The event of the kernel's launch of that number in the run, or else of the nearest before it; or NULL. */
const json_t *finding_launch_by_number(const Evidence *evidence, const char *kernel, uint64_t number);
/* Gives the failure the kernel, the stack and the geometry of that event, in place of those that it has. */
void finding_describe_launch(const Evidence *evidence, const json_t *launch, Failure *failure);
