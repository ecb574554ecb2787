/* What is learnt of one snapshot: its kernels' source, the story of its fault, and Replays to try. */
#pragma once

#include "intake/snapshot/source/kernel_source.h"
#include "reduction/subject.h"

typedef struct Inquiry {
    Setup *setup;
    Subject *subject;
    const char *folder;
    Snapshot *snapshot;
    const SnapshotLaunch *guilty;
    bool seeks_launch; /* of a race */
    bool seeks_nan;    /* that the failure's launch makes */
    double run_seconds;
    bool is_project_kernel;
    KernelSource *source;
    char *unit_ptx; /* of a project's kernel that cannot be taken out of its source */
    bool is_emulated;
    FaultStory story;
    Replays replays;
    size_t tries;
    bool did_not_build; /* the last program that was tried */
    bool is_brief; /* of a small project's hang, which has a result without a replay, and often gets none */
} Inquiry;

static inline bool subject_races(const Subject *subject) {
    return subject->failure.traits & TRAIT_RACES;
}

static inline bool subject_hangs(const Subject *subject) {
    return subject->failure.traits & TRAIT_NEVER_ENDS;
}

/* Takes the snapshot, and emulates it where that can be done. False if there is none. */
bool inquiry_begin(Inquiry *inquiry, bool wants_replays, Error *why);
/* Adds a Replay, and the values of the story unless it has some. */
bool inquiry_search_on_gpu(Inquiry *inquiry, Error *why);
/* For Failure.bad_value: of the project, or of a Replay, whose writers may do with less data. The caller
 * frees it. */
char *inquiry_bad_value(const Inquiry *inquiry, const Replay *replay);
/* Adds what it shows to the failure. */
void inquiry_tell(const Inquiry *inquiry, Failure *failure);
/* Also after a beginning that failed. Deletes the snapshot. */
void inquiry_end(Inquiry *inquiry);
