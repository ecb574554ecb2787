/* What follows from the experiments that were run. */
#pragma once

#include "oracles/experiments/lead.h"
#include "oracles/experiments/results.h"

/* Each rule that applies writes whole sentences, and may set the Lead. */

/* By the tools, and the variants that need no build. False if they explain nothing. */
bool conclude_from_runs(const ExperimentResults *results, Text *out, Lead *lead);
/* By the variants of the build. Always writes. */
void conclude_from_builds(const ExperimentResults *results, Text *out, Lead *lead);
