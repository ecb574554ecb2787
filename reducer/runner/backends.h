/* The table of back ends. */
#pragma once

#include "runner/backend.h"

/* The one that the options name, or NULL for this machine. `place` gets the option's value. */
const Backend *backends_choose(const RunnerOptions *options, const char **place);
