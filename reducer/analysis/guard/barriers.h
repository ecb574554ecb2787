/* The barriers that a race keeps. Without one that runs between two turns of a loop, or two calls of a
 * function, the same two statements would race in another order. One that is too weak, or that a test skips,
 * may be the mistake itself. Either way, the project's fix would not mend what is left. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/text/regions.h"

/* Adds them, with the tests around them. */
void barriers_find(Analysis *analysis, const Failure *failure, Regions *guarded);
