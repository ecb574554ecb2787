/* Runs a snapshot's PTX on the processor, to see what a GPU does not show: which thread faults, by which
 * instructions, and on which elements. It only proposes: a GPU checks every program that comes of it. */
#pragma once

#include "analysis/emulation/machine/fault_kind.h"
#include "analysis/emulation/request.h"
#include "snapshot/replay.h"

/* A value that the faulting thread read, and without which it does not fault. */
typedef struct BadValue {
    ArgumentPlace place;
    ReplayElement element;
    const SnapshotLaunch *writer; /* the earlier launch that stored it, or NULL */
    unsigned makers; /* the longest row of launches in which each works its result out from the last one's */
    KernelLine written_at; /* its file may be NULL */
} BadValue;

typedef Array(BadValue) BadValues;

/* A part of a parameter. The element's address is its offset there. */
typedef struct ParameterWord {
    size_t parameter;
    ReplayElement element;
} ParameterWord;

/* A launch that filled the array around the likeliest bad value, and left that as it was. */
typedef struct SkippedStore {
    const SnapshotLaunch *launch; /* NULL if there is none */
    uint64_t neighbour;           /* the address of the nearest element that it stored */
    KernelLine stored_at;         /* its file may be NULL */
    KernelLines lines;            /* of the slice of that store */
    bool needs_host;              /* as in a WriterChain */
} SkippedStore;

typedef struct FaultStory {
    FaultKind kind;
    uint32_t block[3], thread[3];
    KernelLine line; /* its file may be NULL */
    /* Of an access. */
    const char *space; /* "global", "shared", "local" or "constant" */
    bool is_write;
    uint32_t size;
    uint64_t address;
    ArgumentPlace place;
    /* Of a NaN. */
    KernelLine born_at;        /* its file may be NULL */
    char *birth;               /* "mul.f32 is given 0 and -inf" */
    bool hands_on_nan;         /* it was given; only this is set, and none is found */
    bool hangs_alone;          /* other threads get through their loops */
    bool hangs_by_device_code; /* it waits for no thread, and follows no table of the host */
    bool is_sliced;            /* else it is not known which values it needs */
    KernelLines lines;         /* of the slice */
    BadValues values;          /* the likeliest culprit first */
    BadValues steering;        /* needed too, but only to take the thread there */
    SkippedStore skipped;
    Array(ParameterWord) words; /* that the slice loads, but for zeros */
} FaultStory;

/* Finds the fault of the snapshot's `error` in its last launch, or the NaN that it makes. Unless `replays` is
 * NULL, also gives programs that should fault in the same way on a GPU, the smallest first. False, with the
 * reason as a phrase, if no thread is seen to fault. The work is bounded by a count of instructions, not by
 * the clock. */
bool fault_find(const EmulationRequest *request, FaultStory *story, Replays *replays, Error *why);
void fault_story_free(FaultStory *story);
