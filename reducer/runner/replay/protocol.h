/* The replay worker runs a snapshot's last launch again and again, each time with more of its data.
 *
 *     replay-worker FOLDER NAN FREES BLOCKS FROM TO STEP [WORD...]
 *
 * Words have 4 bytes. They are numbered through the parameters that are structures, and then through the live
 * regions. A trial has the words below a bound, those that are listed, and all pointers; the rest is zero.
 * The bound goes from FROM to TO in steps, and TO is always tried. If FREES is 0, freed regions stay
 * allocated. Unless BLOCKS is 0, no side of the grid is longer than that.
 *
 * A launch that ends well costs little, but a fault spoils the process. So at the first one the worker prints
 * "fault BOUND ERROR" and ends. Else it prints "passes", or why it cannot run the launch.
 *
 * Unless NAN is 0, a NaN counts as a fault of error 0, and its place follows on the line: "ADDRESS SIZE". NAN
 * is the snapshot's address at which it must stand, or 1 for any. Only those that a GPU's arithmetic gives
 * count, where the snapshot has something else. */
#pragma once

#include "snapshot/snapshot.h"

#define REPLAY_WORKER "replay-worker"

enum { REPLAY_WORD_BYTES = 4, REPLAY_ANY_NAN = 1 };

static inline uint64_t region_words(const SnapshotRegion *region) {
    return region->bytes ? (region->size + REPLAY_WORD_BYTES - 1) / REPLAY_WORD_BYTES : 0;
}

static inline uint64_t parameter_words(const Text *parameter) {
    return parameter->size > sizeof(uint64_t) ? parameter->size / REPLAY_WORD_BYTES : 0;
}

/* The number of the first word of the regions. */
static inline uint64_t structure_words(const SnapshotLaunch *launch) {
    uint64_t count = 0;
    array_each (parameter, &launch->parameters) {
        count += parameter_words(parameter);
    }
    return count;
}

/* The parameters of a trial, with the snapshot's pointers. The caller frees each, and the array. */
ParameterBytes trial_parameters(const SnapshotLaunch *launch, uint64_t bound, const uint64_t *listed,
                                size_t count);

static inline LaunchShape trial_shape(LaunchShape shape, uint32_t blocks) {
    for (size_t axis = 0; blocks && axis < 3; axis++) {
        shape.grid[axis] = shape.grid[axis] < blocks ? shape.grid[axis] : blocks;
    }
    return shape;
}
