/* Finds which work does not wait for which, in a program that passes when each launch waits. */
#pragma once

#include "oracles/experiments/lead.h"
#include "oracles/experiments/variant.h"

/* If it does, adds a sentence, and completes the Lead, which has the control. */
void dependency_find(const Baseline *baseline, Text *out, Lead *lead);
