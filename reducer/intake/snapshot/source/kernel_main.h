/* The `main` of a Replay: it allocates the buffers, sets the data, and launches the kernels. */
#pragma once

#include "intake/snapshot/source/kernel_arguments.h"

/* There is a MainLaunch for each of the Replay's. Variables of the module that the UnitExcerpt lacks are left
 * out. `error` is the Snapshot's; without one, it is for compute-sanitizer to complain. The caller releases
 * the result. */
const Source *kernel_main(const Replay *whole, const MainLaunch *launches, const UnitExcerpt *excerpt,
                          int error);
