/* The runtime API: the device, and its properties in the layout of each release. */
#include "runtime.h"

#include <stdio.h>

#define ON_DEVICE(status) ANSWER(WITH(device, THEN(gpu()->gpu_check_device(device), status)))

ENTRY_POINT(cudaGetDeviceCount, int *count) {
    return ANSWER(GIVE(count, 1));
}

ENTRY_POINT(cudaGetDevice, int *device) {
    return ANSWER(GIVE(device, 0));
}

ENTRY_POINT(cudaSetDevice, int device) {
    return ON_DEVICE(0);
}

ENTRY_POINT(cudaInitDevice, int device) {
    return ON_DEVICE(0);
}

ENTRY_POINT(cudaChooseDevice, int *device) {
    return ANSWER(GIVE(device, 0));
}

ENTRY_POINT(cudaDeviceGetAttribute, int *value, int attr, int device) {
    return ANSWER(
        WITH(attr, WITH(device, THEN(gpu()->gpu_check_device(device), gpu()->gpu_attribute(value, attr)))));
}

ENTRY_POINT(cudaDeviceCanAccessPeer, int *can, int device, int peer) {
    return ON_DEVICE(THEN(gpu()->gpu_check_device(peer), GIVE(can, 0)));
}

ENTRY_POINT(cudaDeviceSynchronize, void) {
    return ANSWER(gpu()->handle_wait(HANDLE_STREAM, NULL));
}

ENTRY_POINT(cudaThreadSynchronize, void) {
    return ANSWER(gpu()->handle_wait(HANDLE_STREAM, NULL));
}

ENTRY_POINT(cudaDeviceReset, void) {
    return ANSWER(gpu()->gpu_reset());
}

ENTRY_POINT(cudaThreadExit, void) {
    return ANSWER(gpu()->gpu_reset());
}

ENTRY_POINT(cudaDeviceGetLimit, size_t *value, int limit) {
    return ANSWER(gpu()->gpu_get_limit(value, limit));
}

ENTRY_POINT(cudaDeviceSetLimit, int limit, size_t value) {
    return ANSWER(gpu()->gpu_set_limit(limit, value));
}

ENTRY_POINT(cudaGetDeviceFlags, unsigned *flags) {
    return ANSWER(GIVE(flags, CU_CTX_MAP_HOST));
}

ENTRY_POINT(cudaRuntimeGetVersion, int *version) {
    return ANSWER(GIVE(version, runtime_release));
}

ENTRY_POINT(cudaDriverGetVersion, int *version) {
    return ANSWER(GIVE(version, CUDA_VERSION > runtime_release ? CUDA_VERSION : runtime_release));
}

/* These change only how fast a program runs, or what a profiler sees. */
#define WITHOUT_EFFECT(name)  \
    ENTRY_POINT(name, void) { \
        return ANSWER(0);     \
    }

WITHOUT_EFFECT(cudaSetDeviceFlags)
WITHOUT_EFFECT(cudaDeviceSetSharedMemConfig)
WITHOUT_EFFECT(cudaProfilerStart)
WITHOUT_EFFECT(cudaProfilerStop)

/* cudaDeviceProp, after its name, identifiers and total memory. A field holds `count` attributes that are
 * numbered in a row. Later fields tell of features that the modelled device lacks. */
typedef struct Field {
    int attribute;
    enum { INT, SIZE, INT_BEFORE_13, ZEROS } type;
    int count;
} Field;

#define IS(name) CU_DEVICE_ATTRIBUTE_##name
static const Field fields[] = {
    {IS(MAX_SHARED_MEMORY_PER_BLOCK), SIZE, 1},
    {IS(MAX_REGISTERS_PER_BLOCK), INT, 1},
    {IS(WARP_SIZE), INT, 1},
    {IS(MAX_PITCH), SIZE, 1},
    {IS(MAX_THREADS_PER_BLOCK), INT, 7},
    {IS(CLOCK_RATE), INT_BEFORE_13, 1},
    {IS(TOTAL_CONSTANT_MEMORY), SIZE, 1},
    {IS(COMPUTE_CAPABILITY_MAJOR), INT, 2},
    {IS(TEXTURE_ALIGNMENT), SIZE, 1},
    {IS(TEXTURE_PITCH_ALIGNMENT), SIZE, 1},
    {IS(GPU_OVERLAP), INT_BEFORE_13, 1},
    {IS(MULTIPROCESSOR_COUNT), INT, 1},
    {IS(KERNEL_EXEC_TIMEOUT), INT_BEFORE_13, 1},
    {IS(INTEGRATED), INT, 2},
    {IS(COMPUTE_MODE), INT_BEFORE_13, 1},
    {IS(MAXIMUM_TEXTURE1D_WIDTH), INT, 1},
    {0, ZEROS, 1},
    {IS(MAXIMUM_TEXTURE1D_LINEAR_WIDTH), INT_BEFORE_13, 1},
    {IS(MAXIMUM_TEXTURE2D_WIDTH), INT, 2},
    {0, ZEROS, 7},
    {IS(MAXIMUM_TEXTURE3D_WIDTH), INT, 3},
    {0, ZEROS, 25},
    {IS(SURFACE_ALIGNMENT), SIZE, 1},
    {IS(CONCURRENT_KERNELS), INT, 4},
    {IS(PCI_DOMAIN_ID), INT, 1},
    {IS(TCC_DRIVER), INT, 1},
    {IS(ASYNC_ENGINE_COUNT), INT, 2},
    {IS(MEMORY_CLOCK_RATE), INT_BEFORE_13, 1},
    {IS(GLOBAL_MEMORY_BUS_WIDTH), INT, 2},
    {IS(MAX_PERSISTING_L2_CACHE_SIZE), INT, 1},
    {IS(MAX_THREADS_PER_MULTIPROCESSOR), INT, 1},
    {IS(STREAM_PRIORITIES_SUPPORTED), INT, 3},
    {IS(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR), SIZE, 1},
    {IS(MAX_REGISTERS_PER_MULTIPROCESSOR), INT, 5},
    {IS(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO), INT_BEFORE_13, 1},
    {IS(PAGEABLE_MEMORY_ACCESS), INT, 4},
    {IS(COOPERATIVE_LAUNCH), INT, 1},
    {IS(COOPERATIVE_MULTI_DEVICE_LAUNCH), INT_BEFORE_13, 1},
    {IS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN), SIZE, 1},
    {IS(PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES), INT, 2},
    {IS(MAX_BLOCKS_PER_MULTIPROCESSOR), INT, 1},
    {IS(MAX_ACCESS_POLICY_WINDOW_SIZE), INT, 1},
    {IS(RESERVED_SHARED_MEMORY_PER_BLOCK), SIZE, 1},
    {IS(HOST_REGISTER_SUPPORTED), INT, 1},
    {0, ZEROS, 3},
    {IS(MEMORY_POOLS_SUPPORTED), INT, 1},
};

enum { NAME_SIZE = 256, TOTAL_MEMORY_AT = 288, SIZE_IN_11 = 728, SIZE_IN_12 = 1032, SIZE_IN_13 = 1008 };

static size_t write_field(char *properties, size_t at, const Field *field) {
    size_t width = field->type == SIZE ? sizeof(size_t) : sizeof(int);
    at = (at + width - 1) / width * width;
    for (int index = 0; index < field->count; index++, at += width) {
        int value = 0;
        if (field->type != ZEROS) {
            gpu()->gpu_attribute(&value, field->attribute + index);
        }
        size_t wide = (size_t)value;
        memcpy(properties + at, field->type == SIZE ? (void *)&wide : &value, width);
    }
    return at;
}

static Status write_properties(char *properties, size_t size) {
    if (!properties) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    size_t total = 0;
    gpu()->memory_usage(NULL, &total);
    memset(properties, 0, size);
    snprintf(properties, NAME_SIZE, "%s", gpu()->gpu_name());
    memcpy(properties + TOTAL_MEMORY_AT, &total, sizeof total);
    size_t at = TOTAL_MEMORY_AT + sizeof total;
    for (size_t index = 0; index < sizeof fields / sizeof *fields && at < size; index++) {
        if (fields[index].type != INT_BEFORE_13 || size != SIZE_IN_13) {
            at = write_field(properties, at, &fields[index]);
        }
    }
    return 0;
}

ENTRY_POINT(cudaGetDeviceProperties, char *properties, int device) {
    return ON_DEVICE(write_properties(properties, runtime_release >= 13000 ? SIZE_IN_13 : SIZE_IN_11));
}

ENTRY_POINT(cudaGetDeviceProperties_v2, char *properties, int device) {
    return ON_DEVICE(write_properties(properties, SIZE_IN_12));
}
