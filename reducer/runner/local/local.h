/* Runs a built candidate on this machine's GPUs, or on the model. */
#pragma once

#include "runner/stacks.h"

typedef struct Local Local;

/* The Gpu outlives it. */
Local *local_new(const Gpu *gpu);
void local_delete(Local *local);
/* Sets `reach` and what tells of the run. */
void local_run(Local *local, Resolver *resolver, const CandidateFolder *candidate, bool alone,
               Observation *observation);
