/* A failure of the build is sought first as the user meets it: the copy keeps what is already built, with its
 * times, so the build system runs only what is out of date. Such a run records too little for any failure but
 * that of a call which reads nothing built. */
#pragma once

#include "intake/project/files/survey.h"
#include "intake/project/steps/graph.h"

/* Whether the entries, surveyed with `keeps_products`, hold an earlier build that a copy can go on with. */
bool incremental_is_possible(const Workspace *workspace, const Entries *entries);
/* After the run: whether it replaced every earlier product, and so was a full build. */
bool incremental_built_all(const Workspace *workspace, const Entries *entries);
/* Whether the call reads no object, library or device image but those that it makes itself. */
bool incremental_call_stands_alone(const BuildGraph *graph, const Invocation *call);
