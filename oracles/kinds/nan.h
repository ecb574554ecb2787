#pragma once

#include "oracles/evidence/oracle.h"

/* How many NaNs the output shows. */
size_t nan_count(const char *output);
/* Whether a kernel fails an assertion that some value is no NaN. */
bool nan_is_asserted(const ObservedFailure *observed);
