/* compute-sanitizer's initcheck, for the device memory that the host has allocated. */
#pragma once

#include "tests/emulated_gpu/device/access.h"

/* For one that lies inside an allocation. Does nothing under another tool. */
void initcheck_access(const MemoryAccess *access);
