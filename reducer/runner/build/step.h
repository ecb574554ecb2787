/* Runs one step of a candidate, and says which of nvcc's stages failed. */
#pragma once

#include "runner/build/tasks.h"
#include "runner/scratch.h"

/* A tool that died of a signal gives ENDED_BY_SIGNAL, whatever nvcc made of it.
 * The caller frees the result. */
StepResult step_run(const CandidateFolder *candidate, const Task *task, const Cancel *cancel);
