/* Cut PTX reads few of its kernel's parameters, and Numba's kernels have dozens. */
#pragma once

#include "snapshot/replay.h"

/* Takes the others out of each launch that has its own PTX, with the buffers that only they led to. Those
 * that stay are named argument1, argument2 and so on. */
void used_parameters_keep(Replay *replay);
