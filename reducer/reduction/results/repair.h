/* Seeks a small change that makes a program pass, where no tool or flag tells why its result is wrong. */
#pragma once

#include "reduction/results/restated_repair.h"

/* Adds to the experiments and the explanation, and makes what it finds the control of the Judge's Lead. Gives
 * the Program with the changed text marked, which the caller releases; or NULL. Sets `restated` too, unless
 * that is NULL. */
const Program *repair_seek(const Setup *setup, Subject *subject, Analyzer *analyzer, const Cancel *cancel,
                           RestatedRepair *restated);
