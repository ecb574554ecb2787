#pragma once

#include "base/parallel.h"
#include "oracles/snapshots/retelling.h"

/* For Failure.bad_value. The caller frees it. */
char *bad_value_describe(const RetoldValue *value);
/* Whether the Program that was seen to fault does so on that value. */
Answer bad_value_is_to_blame(Evidence *evidence, const Failure *seen, const char *description);
/* Has the probe look for it, if there is one. */
void bad_value_request(const Notes *notes, Strings *environment);
