/* A Runner turns a Program into an Observation: here, over ssh, or on Slurm.
 * It rebuilds only the steps whose inputs it has not seen. */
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

typedef struct Runner Runner;

Runner *runner_new(const RunnerOptions *options, Error *error);
/* Ends its workers, connection and allocation. */
void runner_delete(Runner *runner);

/* Takes the outputs of the Program's compile steps from `folder`, where the user's build left them. */
void runner_seed(Runner *runner, const Program *program, const char *folder);
Observer runner_observer(Runner *runner);

/* Finds the toolkit ($NVCC, else PATH) and the GPU that `gpu` means: NULL or "auto", an index, or a model.
 * With `remote` or `slurm`, the GPU is the one there. A missing nvcc is no error here: `nvcc` stays NULL. */
bool runner_find_machine(const char *gpu, const char *remote, const char *slurm, const Cancel *cancel,
                         Machine *out, Error *error);
/* Changes the toolkit to that of another nvcc. */
void runner_use_nvcc(Machine *machine, const char *nvcc);

/* The far end of a Slurm runner: `cured worker ARGUMENT...`. Returns the exit status. */
int runner_worker_main(int count, char **arguments);
