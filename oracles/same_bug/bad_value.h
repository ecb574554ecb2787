#pragma once

#include "base/parallel.h"
#include "oracles/snapshots/retelling.h"

/* For Failure.bad_value. The caller frees it. */
char *bad_value_describe(const RetoldValue *value);
/* The same for one that a kernel left as it was, while it stored the element at that address of its region.
 */
char *bad_value_describe_skipped(const RetoldValue *value, const SnapshotRegion *region, uint64_t neighbour);
/* Whether the Program that was seen to fault does so on that value. */
Answer bad_value_is_to_blame(Evidence *evidence, const Failure *seen, const char *description);
/* Has the probe look for it, if there is one. */
void bad_value_request(const Notes *notes, Strings *environment);
