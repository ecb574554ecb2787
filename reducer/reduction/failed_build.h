/* A build that fails although the user asked for another failure, or for none. */
#pragma once

#include "reduction/subject.h"
#include "report/report.h"

/* Adds to `why` the options that make this the failure to reduce. Returns FOUND_FAILED_BUILD. */
Finding failed_build_advise(Error *why);
/* Makes the failure of the Subject's captured build the goal of the Setup's options, whichever kind it is. */
Finding failed_build_examine(Setup *setup, Subject *subject, Error *why);

/* If the Subject's build failed, leaves a reduction of that failure ready in the output, and ends `why` with
 * the command that starts it. `folder` is the output's path as a shell reads it. The Setup is of no use
 * afterwards.
 */
void failed_build_offer(Setup *setup, Subject *subject, Output *output, const char *folder, Error *why);
/* When a reduction is resumed: gives the runner the objects that the offer kept for a link that failed. */
void failed_build_restore(Setup *setup, const Subject *subject, const Output *output);
