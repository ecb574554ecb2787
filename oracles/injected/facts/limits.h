/* The limits of a launch. The model refuses a launch by this rule, and the probe explains a real refusal by
 * it, so both name the same reason. */
#pragma once

#include <stdint.h>

/* The same on every device from sm_53. */
enum {
    LIMIT_THREADS_PER_BLOCK = 1024,
    LIMIT_BLOCK_Z = 64,
    LIMIT_GRID_X = 2147483647,
    LIMIT_GRID_YZ = 65535,
    LIMIT_SHARED_WITHOUT_OPT_IN = 49152,
    LIMIT_REGISTERS_PER_MULTIPROCESSOR = 65536,
    WARP_SIZE = 32,
};

typedef struct Geometry {
    uint32_t grid[3], block[3];
    uint64_t shared; /* dynamic, in bytes */
} Geometry;

/* As cuFuncGetAttribute gives them; all 0 if they are not known. */
typedef struct KernelLimits {
    int max_threads, registers, static_shared, max_dynamic_shared;
} KernelLimits;

typedef enum LimitKind {
    LIMIT_KEPT,
    LIMIT_GEOMETRY,
    LIMIT_BOUNDS,
    LIMIT_REGISTERS,
    LIMIT_SHARED,
    LIMIT_ALIGNMENT
} LimitKind;

typedef struct BrokenLimit {
    LimitKind kind;
    /* "empty grid", "empty block", "threads per block", "block z", "grid x", "grid y", "grid z",
     * "launch bounds", "registers per block" (both counted in threads), "dynamic shared memory",
     * "texture address alignment", "texture pitch alignment" */
    const char *name;
    uint64_t value, bound;
} BrokenLimit;

/* The largest block whose registers fit. */
int limits_threads_for_registers(int registers, unsigned registers_per_block);
/* The first limit that the launch breaks. */
BrokenLimit limits_check(const Geometry *geometry, const KernelLimits *kernel, unsigned registers_per_block);
