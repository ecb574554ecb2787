#pragma once

#include "oracles/evidence/notes.h"

/* For Failure.bad_value. The caller frees it. */
char *bad_value_describe(uint64_t bits, unsigned size, bool is_float);
/* Has the probe look for it, if there is one. */
void bad_value_request(const Notes *notes, Strings *environment);
