/* The lanes that are furthest behind in the code go first, so that paths join again. Now and then all go, as
 * one that spins may wait for another. */
#include "tests/emulated_gpu/device/warp.h"

#include "tests/emulated_gpu/device/execute.h"
#include "tests/emulated_gpu/tools/racecheck.h"

enum { WARP_TURN = 1 << 14, MOST_PASSES_APART = 256 };
#define NOT_RUNNING UINT64_MAX

static uint64_t progress_of(const DeviceThread *thread) {
    return thread->state == THREAD_RUNS
               ? (uint64_t)(UINT16_MAX - thread->frames.count) << 32 | array_last(&thread->frames)->next
               : NOT_RUNNING;
}

static bool release(ResidentBlock *block, uint32_t first, uint32_t count) {
    const DeviceThread *warp = block->state.threads + first;
    bool waits = false, synchronises = false;
    for (uint32_t lane = 0; lane < count; lane++) {
        waits |= warp[lane].state == THREAD_AT_WARP;
        synchronises |= warp[lane].state == THREAD_AT_WARP && warp[lane].waits_at->operation == OP_SYNCWARP;
    }
    bool has_released = waits && block_release_warp(&block->state, first, false);
    if (has_released && synchronises) {
        racecheck_pass_warp_barrier(block, first / 32);
    }
    return has_released;
}

/* Returns whether any lane could go on. */
static bool run_pass(ResidentBlock *block, uint32_t first, uint32_t count) {
    DeviceThread *warp = block->state.threads + first;
    uint16_t *passes_apart = &block->passes_apart[first / 32];
    bool runs_all = *passes_apart >= MOST_PASSES_APART, is_apart = false;
    if (runs_all) {
        release(block, first, count);
    }
    uint64_t progress[32], least = NOT_RUNNING;
    for (uint32_t lane = 0; lane < count; lane++) {
        progress[lane] = progress_of(warp + lane);
        least = progress[lane] < least ? progress[lane] : least;
    }
    if (least == NOT_RUNNING) {
        return release(block, first, count);
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        if (progress[lane] == least || (runs_all && progress[lane] != NOT_RUNNING)) {
            execute(block, warp + lane);
        } else {
            is_apart |= warp[lane].state == THREAD_RUNS || warp[lane].state == THREAD_AT_WARP;
        }
    }
    *passes_apart = is_apart && !runs_all ? *passes_apart + 1 : 0;
    return true;
}

bool warp_run(ResidentBlock *block, uint32_t first) {
    uint32_t left = block->state.thread_count - first, count = left < 32 ? left : 32;
    const uint64_t *instructions = &block->grid->result.instructions;
    for (uint64_t limit = *instructions + WARP_TURN;
         *instructions < limit && run_pass(block, first, count);) {
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        if (block->state.threads[first + lane].state != THREAD_ENDED) {
            return true;
        }
    }
    return false;
}
