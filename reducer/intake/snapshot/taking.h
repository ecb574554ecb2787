/* Runs a program again, and has the probe take the launch that faults. */
#pragma once

#include "program/observation.h"
#include "snapshot/snapshot.h"

typedef struct TakingRequest {
    const Program *program;
    Observer observer;
    uint64_t launch_count; /* of the process, when the fault was seen */
    const char *folder;    /* empty; it becomes the snapshot's */
    const Cancel *cancel;
} TakingRequest;

/* NULL, with the reason as a phrase, if there is none. */
Snapshot *snapshot_take(const TakingRequest *request, Error *why);
