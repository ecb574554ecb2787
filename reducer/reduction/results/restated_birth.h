/* Where a thread makes a NaN out of finite numbers by itself, a kernel of one thread does so with those. */
#pragma once

#include "reduction/subject.h"

/* The Subject fails the assertion that cured added at the birth. NULL if the birth needs more than a Passage.
 * The caller releases the result. */
const Program *restated_birth_make(Setup *setup, const Subject *subject);
