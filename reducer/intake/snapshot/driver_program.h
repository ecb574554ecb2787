/* A program for kernels that have no source: their PTX or cubin, and a `main` that uses the driver API. */
#pragma once

#include "program/program.h"
#include "snapshot/replay.h"

/* It prints the error's name, and fails with it. A launch has its own cut PTX, else its module's PTX, else
 * its cubin. NULL if one has none of them. The caller releases the result. */
const Program *driver_program(const Replay *replay);
