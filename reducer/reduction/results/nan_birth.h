/* Finds the statement of a kernel where a NaN that the program prints is born. */
#pragma once

#include "reduction/subject.h"

/* Whether the failure is that of --error=nan, which cannot be reduced as it is. */
bool nan_birth_is_sought(const Subject *subject);
/* Makes the Subject a Program that asserts at that statement; where the source cannot be watched, one that
 * replays the launch. */
bool nan_birth_take_over(Setup *setup, Subject *subject, Error *why);
/* Adds the statement to the failure's explanation, if its output has a NaN. With `may_reduce`, a wrong result
 * that nothing else explains, and whose check tells of the NaN, is taken over too. */
void nan_birth_explain(Setup *setup, Subject *subject, bool may_reduce);
/* For a Program whose repairs are marked. If one of them is at the birth: adds that to the explanation, and
 * gives the Program with its statement marked too, which the caller releases. Else NULL. */
const Program *nan_birth_mark(Setup *setup, const Program *program, Failure *failure);
