/* Runs built candidates on another machine, and connects again when the connection is lost. */
#pragma once

#include "runner/stacks.h"

typedef struct Remote Remote;

/* The scratch outlives it. */
Remote *remote_new(Scratch *scratch, Error *error);
void remote_delete(Remote *remote);
/* Sets `reach` and what tells of the run. */
void remote_run(Remote *remote, Resolver *resolver, const CandidateFolder *candidate, bool alone,
                Observation *observation);

/* The machine's GPUs, as gpu-query lists them, and a line "system,NAME". The caller frees it; NULL on
 * failure. */
char *remote_describe(const char *host, const Cancel *cancel, Error *error);
