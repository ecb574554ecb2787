/* Makes Replays of a fault and its writers, and keeps those that fault in the same way when emulated. */
#pragma once

#include "analysis/emulation/writers.h"

/* With all writers, with only those of the fault's own values, with none, and a cautious one. */
void replays_propose(const WriterChain *chain, Replays *replays);
/* Blocks are emulated one at a time, so a thread that hangs may only wait for one that a GPU runs beside it.
 * With fewer blocks or less code it would hang for that reason. */
bool replays_wait_for_blocks(const LaunchSlice *slice);
