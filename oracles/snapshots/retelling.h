/* Takes a snapshot of a Program that has faulted, and emulates it with the PTX of its own executable. */
#pragma once

#include "analysis/emulation/fault.h"
#include "oracles/evidence/oracle.h"

/* What a fault's story says of one of its bad values. */
typedef struct RetoldValue {
    ReplayElement element;
    uint64_t offset; /* in its allocation */
    unsigned makers; /* as in BadValue */
} RetoldValue;

typedef struct Retelling {
    Array(RetoldValue) values; /* the likeliest culprit first */
    bool is_known;
    bool has_allocation; /* the address of the fault comes of a pointer into one */
    bool has_skipper;    /* a launch stores other elements beside the likeliest bad value */
} Retelling;

/* Those that are numbers, and not zero. The caller frees the array. */
Retelling retelling_of_story(const FaultStory *story, const SnapshotLaunch *launch);
/* It is not known where the Program has no PTX, or is too large for this to be quick. A trouble of the
 * machine counts as the Evidence's. */
Retelling retelling_make(Evidence *evidence, const Failure *seen);
