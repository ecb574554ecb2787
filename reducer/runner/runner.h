/* A Runner turns a Program into an Observation: here, over ssh, or on Slurm.
 * It rebuilds only the steps whose inputs it has not seen. */
#pragma once

#include "runner/options.h"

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

/* For the worker, which stores the files that it is sent there. */
struct Scratch *runner_scratch(Runner *runner);
/* The far end of a Slurm runner: `cured worker ARGUMENT...`. Returns the exit status. */
int runner_worker_main(int count, char **arguments);
