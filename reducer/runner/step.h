/* Runs one step of a candidate, and says which of nvcc's stages failed. */
#pragma once

#include "runner/tasks.h"
#include "runner/workshop.h"

/* A tool that died of a signal gives ENDED_BY_SIGNAL, whatever nvcc made of it.
 * The caller frees the result. */
StepResult step_run(const Candidate *candidate, const Task *task, const Cancel *cancel);
