/* A Slurm allocation that lasts until it is closed, or cured dies. */
#pragma once

#include "base/process/process.h"

typedef struct SlurmAllocation {
    Child *salloc;
    char *job;
    Strings nodes;
    bool is_shared; /* else a node can run only one process of allocation_start at a time */
} SlurmAllocation;

/* `options` are the user's, for salloc. Without any, it is the job that cured itself runs in, or else a new
 * one with that many tasks. Close it even if this fails. */
bool allocation_open(SlurmAllocation *allocation, const char *options, size_t tasks, bool needs_gpu,
                     const Cancel *cancel, Error *error);
void allocation_close(SlurmAllocation *allocation);
/* Starts one process on a node. It shares all that the job has there with the others. */
Child *allocation_start(const SlurmAllocation *allocation, size_t node, const Strings *words);
