/* The part of runner_find_machine that workers need too. */
#pragma once

#include "program/machine.h"

/* Under lib/cured; see gpu/gpu_query.c. */
#define GPU_QUERY "gpu-query"

/* The GPU of this machine that `wanted` means. */
bool discover_gpu(Gpu *gpu, const char *wanted, Error *error);
