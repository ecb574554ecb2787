/* Runs a program again, and has the probe take the launch that faults. */
#pragma once

#include "program/observation.h"
#include "snapshot/snapshot.h"

typedef struct TakingRequest {
    const Program *program;
    Observer observer;
    uint64_t launch_count; /* of the process, when the fault was seen */
    /* In its place, for a launch that does not fault: the one of this number among those of the kernel. */
    const char *kernel;
    uint64_t kernel_count;
    bool is_overrun;    /* so it needs each tensor's own size, and the launches before it */
    const char *folder; /* empty; it becomes the snapshot's */
    const Cancel *cancel;
} TakingRequest;

/* NULL, with the reason as a phrase, if there is none. Also says how long one run took. */
Snapshot *snapshot_take(const TakingRequest *request, double *run_seconds, Error *why);
