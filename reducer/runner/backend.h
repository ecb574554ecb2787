/* A back end takes candidates to another machine. To add one, fill this in and give it a row in backends.c.
 */
#pragma once

#include "runner/stacks.h"

/* Each has `observe` or `run`. Threads call these at once, with the `state` that `open` returned. */
typedef struct Backend {
    /* The GPUs at the place that its option names, as gpu-query lists them, and perhaps a line "system,NAME".
     * The caller frees it; NULL on failure. */
    char *(*describe)(const char *place, const Cancel *cancel, Error *error);
    /* Waits for the connection or the allocation; NULL on failure. The scratch outlives the state. */
    void *(*open)(Scratch *scratch, Error *error);
    void (*close)(void *state);
    /* Builds and runs there. */
    Observation (*observe)(void *state, const Request *request, bool alone);
    /* Runs there what was built here: sets `reach` and what tells of the run. */
    void (*run)(void *state, Resolver *resolver, const CandidateFolder *candidate, bool alone,
                Observation *observation);
} Backend;
