/* A Replay in the making, and runs of it as a whole: every thread of every launch, on zeros and its elements.
 */
#pragma once

#include "analysis/emulation/slice.h"

typedef struct DraftLaunch {
    const DecodedModule *module; /* the whole one, or its slice */
    const DecodedModule *whole;
    const LaunchSlice *slice; /* one of those that it is kept for */
    bool *kept;
    uint64_t patience; /* see rehearsal_patience */
} DraftLaunch;

typedef struct ReplayDraft {
    const EmulationRequest *request;
    const DeviceIncident *fault;
    const ReplayElement *bad;    /* the likeliest bad value; may be NULL */
    Replay replay;               /* its elements are set at the end */
    Array(DraftLaunch) launches; /* as the replay's */
    ReplayElements elements;
    SnapshotRegions regions; /* of all its launches */
    uint64_t spent;          /* instructions */
} ReplayDraft;

typedef struct Rehearsal {
    bool repeats;    /* the fault, and no other */
    bool is_partial; /* some accesses may not have been seen */
    bool is_unfinished;
    bool has_other_fault;
    uint64_t bad_bits; /* as in Replay */
} Rehearsal;

/* The instructions after which the slice's block counts as endless; 0 if it is long with the project's data
 * too. */
uint64_t rehearsal_patience(const EmulationRequest *request, const LaunchSlice *slice);
/* In the replay's buffers, or while it has none, in the snapshot's regions. `reaches` may be NULL. */
Rehearsal rehearsal_run(ReplayDraft *draft, const ReplayElements *elements, Reaches *reaches);
/* Adds the pointers that its launches read from the snapshot's memory, without which they meet null ones.
 * With `takes_data`, also what the instructions of its slices read in other threads. */
void rehearsal_add_pointers(ReplayDraft *draft, bool takes_data);
