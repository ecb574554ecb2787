/* Replays of a launch that has a race. */
#pragma once

#include "base/cancel.h"
#include "snapshot/replay.h"

/* Adds one with a single block, and one with the whole grid. Their memory holds zeros and its pointers, since
 * which threads meet seldom depends on more; and the flags that it waits for. */
void race_replays_propose(const SnapshotLaunch *launch, const char *ptx, const Failure *race,
                          const Cancel *cancel, Replays *replays, Error *why);
