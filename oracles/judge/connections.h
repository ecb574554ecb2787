/* Most of a short run on a real GPU is the driver opening its connections to the device, which it does for
 * one process at a time. With one connection, a GPU runs over twice as many candidates. But streams then
 * wait for each other, so this is only for failures that are certain and do not depend on timing.
 * For the same reason, those may wait for each launch. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Whether to try if the original, `program`, fails the same way with one connection. */
bool connections_may_be_one(const Reference *kept, const JudgeContext *context, const Program *program);
/* Where streams must overlap for the failure: whether the runs that need no overlap may have one connection.
 */
bool connections_may_be_one_aside(const JudgeContext *context, const Program *program);
/* The variables of a candidate's run. The caller frees the result. */
Strings connections_environment(const Reference *kept);
