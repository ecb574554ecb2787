/* What an emulation is given. */
#pragma once

#include "base/cancel.h"
#include "snapshot/snapshot.h"

typedef struct EmulationRequest {
    const Snapshot *snapshot;
    /* For each launch, the PTX of its module, or NULL. A launch without any is not looked into. */
    const char *const *ptx;
    const Strings *own_files; /* of the project, from its root; may be NULL */
    unsigned jobs;
    const Cancel *cancel;
    uint32_t finding_line; /* of an overrun: where compute-sanitizer saw it; 0 if that is not known */
    bool seeks_nan;        /* in place of a fault */
    bool doubts_variables; /* what a module's variable starts with may be a bad value too */
    uint64_t budget;       /* of the search for it, in instructions; 0 for the usual one */
} EmulationRequest;
