/* Finds the statements whose rounding makes a result wrong. */
#pragma once

#include "analysis/analysis.h"
#include "reduction/subject.h"

/* After experiments have blamed rounding. It adds to the explanation and to the Judge's Lead, and gives the
 * Program with those statements marked, which the caller releases; or NULL. */
const Program *rounding_locate(const Setup *setup, Subject *subject, Analysis *analysis,
                               const Cancel *cancel);
