/* Has the preprocessor list the files that it reads. The request goes through the environment, so it costs no
 * call of its own, and reaches every view of a unit behind any driver or wrapper. */
#pragma once

#include "program/program.h"

/* Adds the variables by which gcc and clang append their lists to files in `temporary`. They must run in
 * `folder`. */
void dependencies_request(Strings *environment, const char *folder, const char *temporary);
/* After the step has succeeded: the paths of the Program's files that it read, or none if that is unknown. */
Strings dependencies_read(const Program *program, const Step *step, const char *folder,
                          const char *temporary);
