/* Finds out why a Subject's result is wrong, and sets it up to be reduced by that. */
#pragma once

#include "reduction/subject.h"

/* Makes the experiments, where they apply, until --max-time. With `follows`, the Subject goes on by what they
 * found; returns whether it does. */
bool subject_experiment(Setup *setup, Subject *subject, bool follows);
