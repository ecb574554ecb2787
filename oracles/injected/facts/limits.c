/* The limits of a launch, in the order in which they are checked. */
#include "limits.h"

#include <stddef.h>

/* A warp gets registers in units of 256, from one of a multiprocessor's four partitions. */
int limits_threads_for_registers(int registers, unsigned registers_per_block) {
    if (registers <= 0) {
        return LIMIT_THREADS_PER_BLOCK;
    }
    uint64_t per_warp = ((uint64_t)registers * WARP_SIZE + 255) / 256 * 256;
    uint64_t threads = registers_per_block / per_warp / 4 * 4 * WARP_SIZE;
    return threads < LIMIT_THREADS_PER_BLOCK ? (int)threads : LIMIT_THREADS_PER_BLOCK;
}

static uint64_t volume(const uint32_t size[3]) {
    uint64_t product = 0;
    return __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product) ? UINT64_MAX : product;
}

BrokenLimit limits_check(const Geometry *geometry, const KernelLimits *kernel, unsigned registers_per_block) {
    uint64_t threads = volume(geometry->block);
    if (volume(geometry->grid) == 0) {
        return (BrokenLimit){LIMIT_GEOMETRY, "empty grid", 0, 1};
    }
    if (threads == 0) {
        return (BrokenLimit){LIMIT_GEOMETRY, "empty block", 0, 1};
    }
    int known = kernel->max_threads > 0;
    int for_registers = limits_threads_for_registers(kernel->registers, registers_per_block);
    int bounded = known && kernel->max_threads < for_registers;
    const BrokenLimit ceilings[] = {
        {LIMIT_GEOMETRY, "threads per block", threads, LIMIT_THREADS_PER_BLOCK},
        {LIMIT_GEOMETRY, "block z", geometry->block[2], LIMIT_BLOCK_Z},
        {LIMIT_GEOMETRY, "grid x", geometry->grid[0], LIMIT_GRID_X},
        {LIMIT_GEOMETRY, "grid y", geometry->grid[1], LIMIT_GRID_YZ},
        {LIMIT_GEOMETRY, "grid z", geometry->grid[2], LIMIT_GRID_YZ},
        {LIMIT_BOUNDS, "launch bounds", threads, bounded ? (uint64_t)kernel->max_threads : UINT64_MAX},
        {LIMIT_SHARED, "dynamic shared memory", geometry->shared,
         known ? (uint64_t)kernel->max_dynamic_shared : UINT64_MAX},
        {LIMIT_REGISTERS, "registers per block", threads, (uint64_t)for_registers},
    };
    for (size_t index = 0; index < sizeof ceilings / sizeof *ceilings; index++) {
        if (ceilings[index].value > ceilings[index].bound) {
            return ceilings[index];
        }
    }
    return (BrokenLimit){.kind = LIMIT_KEPT};
}
