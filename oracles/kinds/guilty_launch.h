/* Which launch computed the result that a check rejects. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Its "launch" event; NULL if there was no launch before the check. */
const json_t *guilty_launch(const Evidence *evidence, const ObservedFailure *wrong);
/* The last launch of one of these kernels before the check; or NULL. */
const json_t *guilty_launch_among(const Evidence *evidence, const Strings *kernels);
