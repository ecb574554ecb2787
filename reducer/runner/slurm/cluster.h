/* Builds and runs candidates on long-lived workers, across one Slurm allocation. */
#pragma once

#include "runner/backend.h"

extern const Backend backend_slurm;
