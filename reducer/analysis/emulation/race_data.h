/* The data of a race whose places in shared memory come from it, or whose two writes differ only by it. */
#pragma once

#include "analysis/emulation/elements.h"

/* Adds to the Replay the few elements of the snapshot with which the first block of its launch races on the
 * lines of its cause. They also keep threads from writing one word, as they would on zeros, unless they do so
 * in the snapshot. False if that block has no such race, or needs many elements for it. */
bool race_data_add(const DecodedModule *module, Replay *replay, const Cancel *cancel);
