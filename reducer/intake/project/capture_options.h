/* What capture_new is given. */
#pragma once

#include "base/cancel.h"
#include "program/machine.h"

typedef struct CaptureOptions {
    const char *project; /* a folder or one source file */
    const char *build;   /* a shell command; NULL: detect it */
    const char *run;     /* as --run; may be NULL. Only a call of ctest matters here */
    const char *scratch; /* an empty folder, which outlives the Capture and its Programs */
    const char
        *ignore; /* a folder that is not copied, as the output folder may lie in the project; may be NULL */
    const Strings *libraries; /* the folders that --library names; may be NULL, and outlives the Capture */
    const Machine *machine;
    size_t jobs;
    bool may_fail;       /* the failure is in the build: keep what ran, up to and with the step that failed */
    bool builds_in_full; /* even with `may_fail`, nothing of the user's earlier build is used */
    /* It only brings a large earlier build up to date, and gives no Capture where there is none. */
    bool only_updates;
    /* A failure that is not the one sought still sets the error, but gives a Capture, as with `may_fail`. */
    bool keeps_failed;
    bool has_control;    /* the Program is also built another way, which may read other headers */
    bool runs_elsewhere; /* over ssh or on Slurm */
    const Cancel *cancel;
    /* Unless NULL, is told from another thread how many compiles the build has done. */
    void (*report)(void *context, size_t compiles);
    void *context;
} CaptureOptions;
