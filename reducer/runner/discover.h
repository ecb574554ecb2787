/* The part of runner_find_machine that workers need too. */
#pragma once

#include "program/machine.h"

/* The GPU of this machine that `wanted` means. */
bool discover_gpu(Gpu *gpu, const char *wanted, Error *error);
