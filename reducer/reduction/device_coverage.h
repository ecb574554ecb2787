/* Learns by one more build and run which device code ran, where the search may cut inside the kernels. */
#pragma once

#include "analysis/analysis.h"
#include "reduction/subject.h"

/* As in program/coverage.h, or NULL; the `state` folder keeps it. The caller releases it. */
json_t *device_coverage_find(Setup *setup, const Subject *subject, Analyzer *analyzer, const char *state,
                             const Cancel *cancel);
