/* Runs a program again, and has the probe take the launch that faults. */
#pragma once

#include "program/observation.h"
#include "snapshot/snapshot.h"

typedef struct TakingRequest {
    Request run; /* to which it adds */
    Observer observer;
    uint64_t launch_count; /* of the process, when the fault was seen */
    const char *kernel;    /* for a launch that does not fault: its first one from that number on */
    bool makes_nan;        /* and of those, the first that leaves a NaN */
    double stuck_seconds;  /* of a hang: a launch that takes longer is the one; else 0 */
    bool is_overrun;       /* so it needs each tensor's own size */
    uint64_t most_bytes;   /* of each launch; 0 for the usual limits */
    char **trouble;        /* unless NULL, gets that of a run, if it has none */
    const char *folder;    /* empty; it becomes the snapshot's */
} TakingRequest;

/* NULL, with the reason as a phrase, if there is none. Also says how long one run took. */
Snapshot *snapshot_take(const TakingRequest *request, double *run_seconds, Error *why);
