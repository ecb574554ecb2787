/* What every command works with: the machine, scratch space that goes when cured does, a runner, the console.
 */
#pragma once

#include "cli/console.h"
#include "cli/options.h"
#include "runner/runner.h"

typedef struct Workshop {
    const Options *options;
    double started;
    Console *console;
    Stats *stats;
    Machine machine;
    char *scratch;
    Strings folders;
    Sweeper *sweeper;
    Runner *runner; /* after workshop_start_runner */
} Workshop;

/* Close it whether or not this succeeds. */
bool workshop_open(Workshop *workshop, const Options *options, Error *error);
/* Prints the statistics, if they were asked for. */
void workshop_close(Workshop *workshop);

bool workshop_require_nvcc(const Workshop *workshop, Error *error);
/* Once the toolkit is settled. Later calls do nothing. */
bool workshop_start_runner(Workshop *workshop, Error *error);
/* A new empty folder in the scratch space; NULL on failure. The Workshop owns the path. */
const char *workshop_folder(Workshop *workshop, const char *name, Error *error);
/* The statistics so far, with "peak_memory_bytes". */
json_t *workshop_stats(const Workshop *workshop);
