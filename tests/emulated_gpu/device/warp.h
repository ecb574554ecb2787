/* The lanes of a warp keep in step from one access of memory to the next, as programs may rely on. */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

/* Runs the warp that starts at that thread for one turn. Returns whether it still has a thread. */
bool warp_run(ResidentBlock *block, uint32_t first);
