/* Turns the buffers that kernels only get as plain pointers, or in a SharedStructure, into `__device__`
 * arrays, as a person would. Such an array needs no allocation, no clearing and no argument. */
#pragma once

#include "intake/snapshot/source/kernel_arguments.h"

/* There is a MainLaunch for each of the Replay's. The arguments that arrays replace become dropped ones. The
 * buffer at `spared`, if there is one, stays an allocation. One whose data is too far in for a list becomes a
 * variable of the Replay, with a name in the arena. The arrays' types are added to `mentions`. */
void kernel_variables_make(Replay *replay, MainLaunch *launches, UnitExcerpt *excerpt, uint64_t spared,
                           Text *mentions, Arena *arena);
