#pragma once

#include "oracles/evidence/notes.h"
#include "snapshot/replay.h"

/* For Failure.bad_value. Cuts may move it nearer to the start of its allocation than `offset`, but further on
 * it would be another element. The caller frees it. */
char *bad_value_describe(const ReplayElement *element, uint64_t offset);
/* Has the probe look for it, if there is one. */
void bad_value_request(const Notes *notes, Strings *environment);
