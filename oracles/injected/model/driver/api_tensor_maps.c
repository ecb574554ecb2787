/* The driver API: tiled tensor maps. Only kernels read one, so it is left empty. One that keeps the rules of
 * cuda.h is accepted; any other, and packed or interleaved data, is undecided. */
#include "entry.h"

#if CUDA_VERSION >= 12000
enum { MOST_DIMENSIONS = 5, MOST_IN_BOX = 256, MOST_STEP = 8, GRAIN = 16, MAP_ALIGNMENT = 64 };

/* By CUtensorMapDataType. */
static const unsigned element_sizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

static bool is_sound_shape(unsigned rank, const cuuint64_t *extents, const cuuint64_t *strides,
                           const cuuint32_t *box, const cuuint32_t *steps) {
    bool sound = rank >= 1 && rank <= MOST_DIMENSIONS && extents && strides && box && steps;
    for (unsigned axis = 0; sound && axis < rank; axis++) {
        sound = extents[axis] >= 1 && extents[axis] <= (uint64_t)1 << 32 && box[axis] >= 1 &&
                box[axis] <= MOST_IN_BOX && steps[axis] >= 1 && steps[axis] <= MOST_STEP &&
                (axis == 0 || (strides[axis - 1] % GRAIN == 0 && strides[axis - 1] < (uint64_t)1 << 40));
    }
    return sound;
}

/* A box that is larger than shared memory could never be loaded. */
static bool is_sound_box(unsigned rank, const cuuint32_t *box, unsigned element_size,
                         CUtensorMapSwizzle swizzle) {
    uint64_t row = (uint64_t)box[0] * element_size, size = row;
    for (unsigned axis = 1; axis < rank; axis++) {
        size *= box[axis];
    }
    return row % GRAIN == 0 && size <= (uint64_t)gpu_device()->shared_kib_per_block << 10 &&
           (swizzle == CU_TENSOR_MAP_SWIZZLE_NONE ||
            (swizzle <= CU_TENSOR_MAP_SWIZZLE_128B && row <= (uint64_t)GRAIN << swizzle));
}

static Status give_map(CUtensorMap *map, const void *address, bool sound) {
    if (!sound || gpu_device()->number < 90 || !map || (uintptr_t)map % MAP_ALIGNMENT != 0 ||
        (uintptr_t)address % GRAIN != 0 || !memory_kind((uintptr_t)address)) {
        return gpu_unmodelled("the driver may refuse this tensor map");
    }
    memset(map, 0, sizeof *map);
    return 0;
}

ENTRY_POINT(cuTensorMapEncodeTiled, CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
            void *address, const cuuint64_t *extents, const cuuint64_t *strides, const cuuint32_t *box,
            const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
            CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    bool is_plain = (size_t)type < sizeof element_sizes / sizeof *element_sizes &&
                    interleave == CU_TENSOR_MAP_INTERLEAVE_NONE &&
                    promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B &&
                    (fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ||
                     (fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA &&
                      type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16));
    return IN_CONTEXT(give_map(map, address,
                               is_plain && is_sound_shape(rank, extents, strides, box, steps) &&
                                   is_sound_box(rank, box, element_sizes[type], swizzle)));
}
#endif
