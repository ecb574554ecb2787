/* A failure of the build is sought first as the user meets it: the copy keeps what is already built, with its
 * times, so the build system runs only what is out of date. Such a run records too little for any failure but
 * that of a call which reads nothing built. */
#pragma once

#include "intake/project/capture_options.h"
#include "intake/project/detect/detect.h"
#include "intake/project/steps/graph.h"

/* Whether the entries, surveyed with `keeps_products`, hold an earlier build that a copy can go on with. */
bool incremental_is_possible(const Workspace *workspace, const Entries *entries);
/* Whether that build has so many objects that a run is cheap beside making them. */
bool incremental_is_large(const Entries *entries);
/* After the run: whether it replaced all that the earlier build had left, and so was a full build. */
bool incremental_built_all(const Workspace *workspace, const Entries *entries);
/* Whether the call reads no object, library or device image but those that it makes itself. */
bool incremental_call_stands_alone(const BuildGraph *graph, const Invocation *call);
/* A rule that lacks a dependency leaves a stale header, which may be all that fails the call. So what the
 * call read of earlier rules' outputs is removed, and the build is run again: says whether all came back the
 * same. */
bool incremental_inputs_are_fresh(const Detection *detection, const DetectedBuild *build,
                                  const CaptureOptions *options, const Invocation *call);
