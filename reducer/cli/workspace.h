/* What every command works with: the machine, scratch space that goes when cured does, a runner, the console.
 */
#pragma once

#include "cli/console.h"
#include "cli/options.h"
#include "runner/runner.h"

typedef struct Workspace {
    const Options *options;
    double started;
    Console *console;
    Stats *stats;
    Machine machine;
    char *scratch;
    Strings folders;
    Sweeper *sweeper;
    Runner *runner; /* after workspace_start_runner */
} Workspace;

/* Close it whether or not this succeeds. */
bool workspace_open(Workspace *workspace, const Options *options, Error *error);
/* Prints the statistics, if they were asked for. */
void workspace_close(Workspace *workspace);

bool workspace_require_nvcc(const Workspace *workspace, Error *error);
/* Once the toolkit is settled. Later calls do nothing. */
bool workspace_start_runner(Workspace *workspace, Error *error);
/* A new empty folder in the scratch space; NULL on failure. The Workspace owns the path. */
const char *workspace_folder(Workspace *workspace, const char *name, Error *error);
/* The statistics so far, with "peak_memory_bytes". */
json_t *workspace_stats(const Workspace *workspace);
