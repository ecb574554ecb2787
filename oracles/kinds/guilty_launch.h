/* Which launch computed the result that a check rejects. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Its "launch" event; NULL if there was no launch before the check. */
const json_t *guilty_launch(const Evidence *evidence, const ObservedFailure *wrong);
