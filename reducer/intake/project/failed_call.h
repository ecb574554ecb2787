/* Which call of a compiler made a build fail. */
#pragma once

#include "intake/project/steps/graph.h"

/* Of several, the one that a serial build would have met first, whatever the timing was; NULL if there is
 * none. Unless `output` is NULL, only one that it speaks of: a build hides the calls by which it finds out
 * what the compiler can do. */
const Invocation *failed_call_find(const BuildGraph *graph, const char *output);
