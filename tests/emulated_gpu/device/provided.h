/* The functions that the driver provides to kernels: printf, assert, malloc and free. */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

/* False if the call is not to a function without a body. */
bool provided_call(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *call);
/* Prints what kernels have printed since the last time. */
void provided_flush(void);
