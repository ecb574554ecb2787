/* Seeks a small change that makes a program pass, where no tool or flag tells why its result is wrong. */
#pragma once

#include "analysis/analysis.h"
#include "reduction/subject.h"

/* Adds to the experiments and the explanation, and makes what it finds the control of the Judge's Lead. Gives
 * the Program with the changed text marked, which the caller releases; or NULL. */
const Program *repair_seek(const Setup *setup, Subject *subject, Analysis *analysis, const Cancel *cancel);
