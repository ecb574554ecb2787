/* Runs a build in the copy, under the shim, and keeps it from writing anywhere else. */
#pragma once

#include "base/process/process.h"
#include "intake/project/capture_options.h"
#include "intake/project/detect/detect.h"
#include "intake/project/files/invocation.h"

/* The caller frees the outcome and the invocations, which include those of earlier runs in this Workspace. */
Outcome record_build(const Workspace *workspace, const DetectedBuild *build, const CaptureOptions *options,
                     Invocations *invocations);
/* Drops the invocations of earlier runs. */
void record_forget(const Workspace *workspace);
/* Says why the build failed, with the end of its output. `others` are the builds to suggest, or NULL if the
 * user chose this one. */
void explain_failed_build(const Workspace *workspace, const DetectedBuild *build, const Outcome *outcome,
                          const Strings *others, Error *error);
