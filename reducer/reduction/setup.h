/* What every command works with: the machine, scratch space that goes when cured does, a runner, the console.
 */
#pragma once

#include "analysis/analysis.h"
#include "options/options.h"
#include "runner/runner.h"
#include "terminal/console.h"

typedef struct Setup {
    const Options *options;
    double started;
    const Cancel *cancel; /* of a Subject's build and first run: an interrupt, or a night's deadline */
    Console *console;
    Stats *stats;
    Machine machine;
    char *scratch;
    Strings folders;
    FolderRemover *remover;
    Input *input;       /* may be NULL */
    Runner *runner;     /* after setup_start_runner */
    bool is_still_read; /* by a pass that was given up: `stats` and `scratch` are then never freed */
} Setup;

/* Close it whether or not this succeeds. */
bool setup_open(Setup *setup, const Options *options, Error *error);
/* Prints the statistics, if they were asked for. */
void setup_close(Setup *setup);

bool setup_require_nvcc(const Setup *setup, Error *error);
/* Once the toolkit is settled. Later calls do nothing. */
bool setup_start_runner(Setup *setup, Error *error);
/* The next may then have another toolkit. Nothing may still use this one. */
void setup_stop_runner(Setup *setup);
/* A new empty folder in the scratch space; NULL on failure. The Setup owns the path. */
const char *setup_folder(Setup *setup, const char *name, Error *error);
/* For work before the search, which `cancel` ends. The caller deletes it. */
Analyzer *setup_new_analyzer(const Setup *setup, const char *scratch, const Cancel *cancel);
/* The statistics so far, with "peak_memory_bytes". */
json_t *setup_stats(const Setup *setup);
/* When --max-time is up; 0 without it. */
double setup_deadline(const Setup *setup);
