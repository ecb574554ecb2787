/* Tells the troubles of the machine from the failures of a candidate.
 * Each function returns a few words on the trouble, or NULL if there is no sign of one. */
#pragma once

#include "base/formats/json.h"
#include "base/process/process.h"

/* `folder` is where the command wrote. */
const char *trouble_of_step(const Outcome *outcome, const char *folder);
const char *trouble_of_run(const Outcome *outcome, const char *folder);
/* A sign that others on the GPU, or its loss, may have failed the run. The program may also be at fault:
 * a run alone on a healthy GPU decides. */
const char *trouble_of_gpu(const Outcome *outcome, const json_t *events);
