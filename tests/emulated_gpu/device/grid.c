/* Blocks start in order. One that does not end in its turn stays, and the next starts beside it, so blocks
 * can wait for each other. */
#include "tests/emulated_gpu/device/grid.h"

#include "analysis/emulation/machine/machine.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/device/warp.h"
#include "tests/emulated_gpu/tools/findings.h"
#include "tests/emulated_gpu/tools/racecheck.h"

enum { MOST_RESIDENT = 132, BLOCK_TURN = 1 << 19, MOST_SHARED = 256 << 10 };

/* What earlier launches left in shared memory. */
static uint8_t leftover[MOST_SHARED];

/* So it is with the probe's kernel that fills shared memory, on every multiprocessor. */
static bool has_like_blocks(const DecodedModule *module) {
    array_each (preset, &module->kernel->presets) {
        if (preset->special >= SPECIAL_CTAID && preset->special < SPECIAL_NCTAID) {
            return false;
        }
    }
    array_each (instruction, &module->kernel->code) {
        bool accesses = instruction->operation >= OP_TEX && instruction->operation <= OP_COPY;
        if (instruction->operation == OP_CALL || (accesses && instruction->space < PTX_SHARED) ||
            instruction->operation == OP_COPY) {
            return false;
        }
    }
    return true;
}

Grid *grid_new(const DecodedModule *module, const LaunchShape *shape, void *const *arguments) {
    Grid *grid = memory_new(sizeof *grid);
    grid->emulation = (Emulation){.module = module, .shape = *shape};
    grid->parameters = memory_new(module->parameter_size + 1);
    for (size_t i = 0; i < module->kernel->parameters.count; i++) {
        const PtxSymbol *parameter = module->kernel->parameters.items[i];
        memcpy(grid->parameters + parameter->address, arguments[i], parameter->size);
    }
    grid->shared_size = module->shared_size + shape->shared_bytes;
    grid->block_count = has_like_blocks(module) ? 1 : machine_block_count(shape);
    grid->is_checked = findings_count_launch();
    return grid;
}

static ResidentBlock *block_new(Grid *grid) {
    const uint32_t *sizes = grid->emulation.shape.block;
    ResidentBlock *block = memory_new(sizeof *block);
    block->grid = grid;
    block->state = (DeviceBlock){.emulation = &grid->emulation,
                                 .result = &grid->result,
                                 .thread_count = sizes[0] * sizes[1] * sizes[2]};
    block->state.threads = memory_new(block->state.thread_count * sizeof(DeviceThread));
    block->shared = memory_new(grid->shared_size);
    block->races = grid->is_checked && findings_tool() == TOOL_RACECHECK ? racecheck_new(grid) : NULL;
    return block;
}

static void block_delete(ResidentBlock *block) {
    for (uint32_t i = 0; i < block->state.thread_count; i++) {
        DeviceThread *thread = &block->state.threads[i];
        array_free(&thread->frames);
        array_free(&thread->registers);
        small_memory_free(&thread->stack);
    }
    free(block->state.threads);
    free(block->shared);
    free(block->races);
    free(block);
}

/* As the grid's next block. */
static void block_start(ResidentBlock *block) {
    block->state.index = block->grid->started++;
    memset(block->state.arrived, 0, sizeof block->state.arrived);
    memcpy(block->shared, leftover, block->grid->shared_size);
    racecheck_pass_barrier(block);
    for (uint32_t i = 0; i < block->state.thread_count; i++) {
        DeviceThread *thread = &block->state.threads[i];
        thread->index = i;
        thread->state = THREAD_RUNS;
        thread->frames.count = thread->registers.count = thread->stack.size = 0;
        thread_start(&block->state, thread);
    }
}

/* Returns whether it has ended. After a fault, the other warps still get as far as they can in one turn. */
static bool block_run(ResidentBlock *block) {
    Grid *grid = block->grid;
    for (uint64_t limit = grid->result.instructions + BLOCK_TURN; grid->result.instructions < limit;) {
        bool is_live = false;
        for (uint32_t first = 0; first < block->state.thread_count; first += 32) {
            is_live |= warp_run(block, first);
        }
        if (!is_live || grid->error) {
            return true;
        }
        if (block_release_barriers(&block->state, false)) {
            racecheck_pass_barrier(block);
        }
        grid->result.instructions += block->state.thread_count;
    }
    return false;
}

static void take_turn(Grid *grid) {
    if (grid->turn == grid->blocks.count) {
        if (grid->started < grid->block_count && grid->blocks.count < MOST_RESIDENT) {
            array_push(&grid->blocks, block_new(grid));
            block_start(*array_last(&grid->blocks));
        } else {
            grid->turn = 0;
        }
    }
    ResidentBlock *block = grid->blocks.items[grid->turn];
    if (!block_run(block)) {
        grid->turn++;
    } else if (grid->started < grid->block_count) {
        block_start(block);
    } else {
        if (grid->blocks.count == 1) {
            memcpy(leftover, block->shared, grid->shared_size);
        }
        block_delete(block);
        array_remove(&grid->blocks, grid->turn);
    }
}

bool grid_run(Grid *grid, uint64_t budget) {
    device_memory_forget_hints();
    for (uint64_t limit = grid->result.instructions + budget; grid->result.instructions < limit;) {
        take_turn(grid);
        if (grid->error || (!grid->blocks.count && grid->started == grid->block_count)) {
            racecheck_report();
            return true;
        }
    }
    return false;
}

void grid_delete(Grid *grid) {
    array_each (block, &grid->blocks) {
        block_delete(*block);
    }
    array_free(&grid->blocks);
    free(grid->parameters);
    free(grid);
}
