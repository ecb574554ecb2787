/* The device's attributes. Limits come from the device table. Clocks, buses and caches decide no failure, and
 * are the same nominal figures for every device. */
#include "../../facts/textures.h"
#include "state.h"

#define IS(name) CU_DEVICE_ATTRIBUTE_##name

/* Newer than the oldest cuda.h that this builds with. */
enum { ATTRIBUTE_CLUSTER_LAUNCH = 120, LAST_ATTRIBUTE = 147 };

typedef struct Attribute {
    int attribute;
    int64_t value;
} Attribute;

static const Attribute constants[] = {
    {IS(MAX_THREADS_PER_BLOCK), LIMIT_THREADS_PER_BLOCK},
    {IS(MAX_BLOCK_DIM_X), LIMIT_THREADS_PER_BLOCK},
    {IS(MAX_BLOCK_DIM_Y), LIMIT_THREADS_PER_BLOCK},
    {IS(MAX_BLOCK_DIM_Z), LIMIT_BLOCK_Z},
    {IS(MAX_GRID_DIM_X), LIMIT_GRID_X},
    {IS(MAX_GRID_DIM_Y), LIMIT_GRID_YZ},
    {IS(MAX_GRID_DIM_Z), LIMIT_GRID_YZ},
    {IS(MAX_SHARED_MEMORY_PER_BLOCK), LIMIT_SHARED_WITHOUT_OPT_IN},
    {IS(MAX_REGISTERS_PER_MULTIPROCESSOR), LIMIT_REGISTERS_PER_MULTIPROCESSOR},
    {IS(TOTAL_CONSTANT_MEMORY), 65536},
    {IS(WARP_SIZE), WARP_SIZE},
    {IS(MAX_PITCH), INT32_MAX},
    {IS(TEXTURE_ALIGNMENT), TEXTURE_ADDRESS_ALIGNMENT},
    {IS(TEXTURE_PITCH_ALIGNMENT), TEXTURE_PITCH_ALIGNMENT},
    {IS(SURFACE_ALIGNMENT), 512},
    {IS(MAXIMUM_TEXTURE1D_WIDTH), 131072},
    {IS(MAXIMUM_TEXTURE2D_WIDTH), 131072},
    {IS(MAXIMUM_TEXTURE2D_HEIGHT), 65536},
    {IS(MAXIMUM_TEXTURE3D_WIDTH), 16384},
    {IS(MAXIMUM_TEXTURE3D_HEIGHT), 16384},
    {IS(MAXIMUM_TEXTURE3D_DEPTH), 16384},
    {IS(CLOCK_RATE), 1500000},
    {IS(MEMORY_CLOCK_RATE), 1500000},
    {IS(GLOBAL_MEMORY_BUS_WIDTH), 256},
    {IS(L2_CACHE_SIZE), 4 << 20},
    {IS(ASYNC_ENGINE_COUNT), 2},
    {IS(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO), 2},
    {IS(GPU_OVERLAP), 1},
    {IS(CAN_MAP_HOST_MEMORY), 1},
    {IS(CONCURRENT_KERNELS), 1},
    {IS(UNIFIED_ADDRESSING), 1},
    {IS(STREAM_PRIORITIES_SUPPORTED), 1},
    {IS(GLOBAL_L1_CACHE_SUPPORTED), 1},
    {IS(LOCAL_L1_CACHE_SUPPORTED), 1},
    {IS(MANAGED_MEMORY), 1},
    {IS(HOST_REGISTER_SUPPORTED), 1},
    {IS(MEMORY_POOLS_SUPPORTED), 1},
    {IS(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED), 1},
};

static int64_t value_in(const Attribute *table, size_t count, int attribute) {
    for (size_t index = 0; index < count; index++) {
        if (table[index].attribute == attribute) {
            return table[index].value;
        }
    }
    return 0;
}

/* What is in neither table is a feature that the modelled device lacks. */
Status gpu_attribute(int *value, int attribute) {
    const Device *device = gpu_device();
    const Attribute own[] = {
        {IS(COMPUTE_CAPABILITY_MAJOR), device->number / 10},
        {IS(COMPUTE_CAPABILITY_MINOR), device->number % 10},
        {IS(MULTIPROCESSOR_COUNT), device->multiprocessors},
        {IS(MAX_THREADS_PER_MULTIPROCESSOR), device->threads_per_multiprocessor},
        {IS(MAX_BLOCKS_PER_MULTIPROCESSOR), device->blocks_per_multiprocessor},
        {IS(MAX_REGISTERS_PER_BLOCK), device->registers_per_block},
        {IS(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR), (int64_t)device->shared_kib_per_multiprocessor << 10},
        {IS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN), (int64_t)device->shared_kib_per_block << 10},
        {IS(RESERVED_SHARED_MEMORY_PER_BLOCK), device->number >= 80 ? 1024 : 0},
        {IS(INTEGRATED), device->tegra},
        {IS(CONCURRENT_MANAGED_ACCESS), !device->tegra || device->number >= 110},
        {IS(COMPUTE_PREEMPTION_SUPPORTED), device->number >= 60},
        {IS(COOPERATIVE_LAUNCH), device->number >= 60},
        {ATTRIBUTE_CLUSTER_LAUNCH, device->number >= 90},
    };
    if (attribute < 1) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (attribute > LAST_ATTRIBUTE) {
        return gpu_unmodelled("this attribute");
    }
    return GIVE(value, (int)(value_in(own, sizeof own / sizeof *own, attribute) +
                             value_in(constants, sizeof constants / sizeof *constants, attribute)));
}
