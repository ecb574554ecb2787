/* The data of a program whose memory otherwise holds zeros. */
#pragma once

#include "analysis/emulation/machine/global_memory.h"
#include "snapshot/replay.h"

/* Sorts by address, and drops zeros and what overlaps an element that comes earlier in the list. */
void elements_settle(ReplayElements *elements);
/* The caller frees the result. */
GlobalMemory elements_memory(const ReplayElements *elements);

typedef enum Sufficiency { SUFFICES, LACKS_SOME, STOP_ASKING } Sufficiency;

/* Drops halves, then quarters and so on, for as long as the rest suffices. */
void elements_minimise(ReplayElements *elements,
                       Sufficiency (*test)(void *context, const ReplayElements *elements), void *context);
