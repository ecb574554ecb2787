/* Puts the numbers that a program got from its options and settings in the place of the code that fetched
 * them. */
#pragma once

#include "analysis/cause/cause.h"
#include "passes/proposals.h"

void recorded_inputs_propose(const Cause *cause, Proposals *out);
