/* One block on blank memory may wait for ever for a flag, or have the work of the whole grid to do. */
#pragma once

#include "analysis/emulation/elements.h"

/* Makes the first block of the Replay's launch end soon, where its emulation shows how: adds the snapshot's
 * elements that it waits for, and lowers a count among its parameters if as many threads still reach the
 * lines of its cause. Adds the calls that lead to its race to that cause. False, with the reason as a phrase,
 * if it waits for what the snapshot does not hold either, or if the places in shared memory of that cause
 * come from data, and race_data_add finds none. */
bool blank_block_shorten(const DecodedModule *module, Replay *replay, const Cancel *cancel, Error *why);
