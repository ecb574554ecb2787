/* Makes Replays of a fault and its writers, and keeps those that fault in the same way when emulated. */
#pragma once

#include "analysis/emulation/writers.h"

/* With all writers, with only those of the fault's own values, with none, and a cautious one. */
void replays_propose(const WriterChain *chain, Replays *replays);
