/* What runner_new is given. */
#pragma once

#include "base/stats.h"
#include "program/machine.h"
#include "program/observation.h"
#include "runner/local/input.h"

typedef struct RunnerOptions {
    const Machine *machine; /* outlives the Runner */
    const char *scratch;    /* an empty folder for the cache and the candidates */
    size_t jobs;            /* compilers at once, over all candidates */
    Limits limits;          /* of each step and each run, unless the Request has a time limit */
    size_t cache_bytes;     /* 0: the default */
    const char *remote;     /* [USER@]HOST, or NULL */
    const char *slurm;      /* options for the allocation, "" for none, or NULL for no Slurm */
    bool unconfined;        /* candidates may write outside their folders */
    const Strings *kept;    /* the user's files, which no candidate may change; may be NULL */
    /* May be NULL. Tells the user that a bare command is about to run a second time. */
    void (*announce_repeat)(void *context);
    void *context;
    const Cancel *cancel; /* stops runner_new's wait for a connection or an allocation */
    Input *input;         /* of runs that are not sealed; may be NULL, and outlives the Runner */
    Stats *stats;
} RunnerOptions;
