/* What other parts need of the oracles for compute-sanitizer's findings. */
#pragma once

#include "oracles/evidence/oracle.h"

/* The name that --tool takes for this oracle. */
const char *sanitizer_tool_of(const Oracle *oracle);
