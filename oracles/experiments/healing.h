/* Finds the launch that makes the NaN which a program prints, without the kernels' source: the probe puts
 * numbers in the place of the NaNs that launches leave in memory. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Gives `failure` the kernel, the stacks and the number of that launch. False, with the reason as a phrase,
 * if none is the one. The probe may write in `folder`. */
bool healing_find_launch(Evidence *original, const char *folder, const Cancel *cancel, Failure *failure,
                         Error *why);
