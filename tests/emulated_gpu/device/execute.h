/* Runs a thread up to its next access of memory that others see, or until it waits, ends or has had its turn.
 */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

void execute(ResidentBlock *block, DeviceThread *thread);
