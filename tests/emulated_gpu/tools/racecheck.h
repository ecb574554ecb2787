/* compute-sanitizer's racecheck: two threads use a byte of shared memory, one of them to write it, with no
 * barrier in between. Within a warp that is a warning. */
#pragma once

#include "tests/emulated_gpu/device/access.h"

typedef struct RaceHistory RaceHistory;

/* For one block at a time. The caller frees it. */
RaceHistory *racecheck_new(const Grid *grid);
/* `changes` says whether it has left other bytes than it found. */
void racecheck_access(const MemoryAccess *access, bool changes);
/* These two do nothing for a block without a history. */
void racecheck_pass_barrier(ResidentBlock *block);
void racecheck_pass_warp_barrier(ResidentBlock *block, uint32_t warp);
/* Prints the races of the launch that has ended. */
void racecheck_report(void);
