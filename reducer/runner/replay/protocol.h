/* The replay worker runs a snapshot's last launch again and again, each time with more of its data.
 *
 *     replay-worker FOLDER FROM TO STEP [WORD...]
 *
 * Words have 4 bytes, and are numbered through the live regions in order, each region rounded up to whole
 * words. A trial has the words below a bound, those that are listed, and all pointers; the rest is zero. The
 * bound goes from FROM to TO in steps, and TO is always tried. A launch that ends well costs little, but a
 * fault spoils the process. So at the first one the worker prints "fault BOUND ERROR" and ends. Else it
 * prints "passes", or why it cannot run the launch. */
#pragma once

#include "snapshot/snapshot.h"

#define REPLAY_WORKER "replay-worker"

enum { REPLAY_WORD_BYTES = 4 };

static inline uint64_t region_words(const SnapshotRegion *region) {
    return region->bytes ? (region->size + REPLAY_WORD_BYTES - 1) / REPLAY_WORD_BYTES : 0;
}
