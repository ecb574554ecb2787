/* The one queue of launches, for all streams. A kernel starts in its launch call; if it takes long, the rest
 * runs when the host waits. As on a real GPU, only a wait tells of its fault, and prints its output.
 * Each function returns the driver's error, or 0. */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

/* Takes the grid. */
int queue_add(Grid *grid);
/* Does not return while a kernel hangs. */
int queue_wait(void);
/* The same for a call that a real GPU would queue, and which so learns of no new error. */
int queue_finish(void);
int queue_query(void);
int queue_reset(void);
/* What an earlier wait has told of. */
int queue_known_error(void);
