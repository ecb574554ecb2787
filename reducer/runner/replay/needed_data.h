/* Finds the data that a launch needs in order to fault, by running it on this machine's GPU. It knows nothing
 * of the kernel, so it also serves where there is only a cubin. */
#pragma once

#include "analysis/emulation/fault.h"

typedef struct ReplayRequest {
    const Snapshot *snapshot;
    const char *folder; /* the snapshot's */
    const char *device; /* for CUDA_VISIBLE_DEVICES; may be NULL */
    const Cancel *cancel;
    bool seeks_nan; /* in place of a fault */
} ReplayRequest;

/* Gives the last launch with its whole regions and only the needed elements, and those elements as `values`.
 * False, with the reason as a phrase, if the launch does not fault alone, or needs too many. */
bool needed_data_find(const ReplayRequest *request, Replay *replay, BadValues *values, Error *why);
