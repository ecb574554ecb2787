/* The core dump that CUDA_COREDUMP_PIPE asks for. Each of its lines is a command of cuda-gdb, a tab, and a
 * line of the answer. A PTX instruction stands for a machine instruction. */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

/* For a grid that has not ended. */
void dump_if_asked(const Grid *grid);
