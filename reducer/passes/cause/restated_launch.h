/* The second form of the pass restated-kernel, for a fault that needs no data: the kernel as it is, with its
 * loops and calls, and a main that works out only those arguments that are part of the cause. */
#pragma once

#include "analysis/cause/cause.h"
#include "passes/pass.h"

void restated_launch_propose(const PassInput *input, Cause *cause, Proposals *out);
