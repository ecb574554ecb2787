/* One command may run many tests of a framework, and fail for several reasons at once. Its report names the
 * tests that failed, and one of those is run alone, so that the others cannot blur its failure. */
#pragma once

#include "reduction/subject.h"

/* As subject_try, but the Subject is of the first such test that fails alone as the whole does, if there is
 * one. `others`, unless it is NULL, gets a command for each further test that may fail in a way of its own.
 */
Finding narrowing_try(Setup *setup, const Capture *capture, const RunChoice *choice, Subject *subject,
                      Strings *others, Error *why);
/* Examines such a command, where and as `choice` is run. */
Finding narrowing_try_command(Setup *setup, const Capture *capture, const RunChoice *choice,
                              const char *command, Subject *subject, Error *why);
