/* Runs a built candidate on this machine's GPUs, or on the model. */
#pragma once

#include "runner/stacks.h"

#define GPU_QUERY "gpu-query"

typedef struct Local Local;

Local *local_new(const Gpu *gpu);
void local_delete(Local *local);
/* Sets `reach` and what tells of the run. Returns false if others on the GPU may have failed it:
 * the candidate should then be run again, with `alone`. */
bool local_run(Local *local, Resolver *resolver, const Candidate *candidate, bool alone,
               Observation *observation);
