/* A launch under way. It has the blocks and threads of cured's own emulation, but all values are known, and
 * memory is really written. */
#pragma once

#include "analysis/emulation/machine/block.h"

typedef struct ResidentBlock {
    DeviceBlock state; /* first, so that the emulation's pointer to it is one to this */
    struct Grid *grid;
    struct RaceHistory *races; /* NULL except under racecheck */
    uint8_t *shared;
    uint16_t passes_apart[32]; /* for each warp: how long some of its lanes have been left waiting */
} ResidentBlock;

typedef struct Grid {
    Emulation emulation;
    EmulationResult result;
    uint8_t *parameters;
    uint64_t shared_size, block_count, started;
    Array(ResidentBlock *) blocks;
    size_t turn;     /* the block that runs next */
    bool is_checked; /* by the sanitizer's tool */
    int error;       /* the driver's, for its first fault */
} Grid;

/* Copies the arguments. */
Grid *grid_new(const DecodedModule *module, const LaunchShape *shape, void *const *arguments);
/* Runs about so many instructions. Returns whether it has ended. */
bool grid_run(Grid *grid, uint64_t budget);
void grid_delete(Grid *grid);

/* Ends the thread, and soon the launch. */
static inline void block_fail(ResidentBlock *block, DeviceThread *thread, int error) {
    thread->state = THREAD_ENDED;
    block->grid->error = block->grid->error ? block->grid->error : error;
}
