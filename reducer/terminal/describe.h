/* A Failure in words, for the terminal. */
#pragma once

#include "program/failure.h"
#include "program/machine.h"

/* "illegal-address, in nms_kernel (plugins/nms/nms.cu:88)". The caller frees it. */
char *describe_briefly(const Failure *failure);
/* All that `cured check` says, as lines. The caller frees it. */
char *describe_fully(const Failure *failure, const Machine *machine);
/* "modelled sm_87", "NVIDIA H100 (sm_90)". The caller frees it. */
char *describe_gpu(const Gpu *gpu);
/* The machine as it matters to the failure: without a GPU where none had a part in it. It borrows the
 * strings. */
Machine machine_for(const Failure *failure, const Machine *machine);
