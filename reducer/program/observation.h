/* What an oracle may ask of a runner, and what it gets back. Neither knows the other. */
#pragma once

#include "base/map.h"
#include "base/process/process.h"
#include "program/program.h"

typedef enum Trial {
    TRIAL_RUN,    /* build by the recipe, then run */
    TRIAL_BUILD,  /* only build */
    TRIAL_SCRIPT, /* write the files into an empty folder and run `script` there, with no cache and no added
                     flag; $NVCC names the compiler, or under the model a wrapper that links the stand-in */
} Trial;

/* The Program's files that runs opened. A run on another machine is not watched. */
typedef struct Opened {
    Map paths;
    size_t watched_runs;
} Opened;

/* Zeroed members ask for nothing special. A Request borrows all that it points to. */
typedef struct Request {
    Trial trial;
    const Program *program;
    const char *script;         /* a shell command */
    const char *nvcc;           /* another compiler than the machine's */
    const Strings *flags;       /* added to each step that compiles or links, over any that they contradict */
    const Strings *environment; /* added to the run's; "NAME=value" */
    const char *choice;   /* one of those, which only the program reads, so that a warm host can serve any */
    const char *snapshot; /* a folder on this machine that gets what the probe takes */
    const Strings *wrapper; /* words put before the run command */
    /* Of TRIAL_BUILD: all that is asked is how this stage of nvcc fails. Later ones may be left out, and
     * the toolkit's headers pruned. */
    const char *failing_tool;
    bool probe;        /* record events */
    bool covers;       /* record which lines run, where the runner can */
    bool runs_program; /* the script does, so it belongs where the GPU is */
    bool exclusive;    /* no other candidate runs on the GPU meanwhile */
    bool may_be_warm;  /* it may share a process with earlier runs, and then now and again go otherwise */
    bool is_repeat;    /* of a bare command, which then may not write in place; the Runner sets it */
    double time_limit; /* of the run, in seconds */
    double busy_limit; /* of the run; see Limits.busy_seconds */
    Enough enough;     /* of the run */
    Opened *opened;    /* unless NULL, is added to */
    const Cancel *cancel;
} Request;

typedef enum Reach {
    REACHED_NOTHING, /* cancelled, or a trouble of the machine that retrying did not mend: never a verdict */
    REACHED_FAILED_BUILD,
    REACHED_BUILD,
    REACHED_RUN,
} Reach;

typedef struct Observation {
    Reach reach;
    char *trouble;     /* why nothing was reached */
    char *failed_step; /* its output */
    char *failed_tool; /* the stage of nvcc that failed: "cudafe++", "cicc", "ptxas", "nvlink", "gcc"... */
    Outcome build;     /* of the failed step; else what all steps printed, cached ones too */
    Outcome run;
    bool was_warm;
    bool probed; /* false if events were asked for and could not be had, as on a board without a probe */
    /* An array of the objects in oracles/injected/probe/events.h, or NULL. Each "stack" is resolved to
     * [{"function", "file", "line", "module"}], with files of the Program named by their path in it. */
    json_t *events;
    json_t *coverage; /* as in program/coverage.h, or NULL */
} Observation;

void observation_free(Observation *observation);

/* Threads may call `observe` at once; it waits for a free core or GPU. */
typedef struct Observer {
    Observation (*observe)(void *context, const Request *request);
    void *context;
    const char *scratch; /* a private folder, in which snapshots may be taken; may be NULL */
} Observer;
