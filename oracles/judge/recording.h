/* The events of an instrumented variant of the original, in the terms of the original. */
#pragma once

#include "oracles/evidence/evidence.h"

/* Gathers the Evidence. NULL unless it shows the kept error at the kept site; else the events up to and
 * including the failure's own. The caller releases the result. */
json_t *recording_make(Evidence *evidence);
