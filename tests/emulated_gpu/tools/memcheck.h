/* compute-sanitizer's memcheck. These do nothing in a launch that it does not check. */
#pragma once

#include "tests/emulated_gpu/device/access.h"

/* For one that is misaligned or out of bounds. Returns whether it is reported, which fails the launch. */
bool memcheck_bad_access(const MemoryAccess *access, bool is_misaligned);
void memcheck_trap(const ResidentBlock *block, const DeviceThread *thread, const PtxInstruction *trap);
