/* The runtime API: launches, and what can be asked about a kernel. */
#include "runtime.h"

enum { MOST_NESTED_LAUNCHES = 64 };

typedef struct Configuration {
    Dim3 grid, block;
    size_t shared;
    void *stream;
} Configuration;

/* An argument of a launch may itself launch. */
static _Thread_local struct {
    Configuration stack[MOST_NESTED_LAUNCHES];
    size_t depth;
} pending;

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, void *stream) {
    if (pending.depth == MOST_NESTED_LAUNCHES) {
        return (unsigned)ANSWER(gpu()->gpu_unmodelled("launches nested so deeply"));
    }
    pending.stack[pending.depth++] = (Configuration){grid, block, shared, stream};
    return 0;
}

Status __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared, void **stream) {
    if (pending.depth == 0) {
        return ANSWER(ERROR_MISSING_CONFIGURATION);
    }
    Configuration top = pending.stack[--pending.depth];
    *grid = top.grid;
    *block = top.block;
    *shared = top.shared;
    *stream = top.stream;
    return 0;
}

static LaunchRequest request_for(Configuration configuration, void **arguments, bool cooperative) {
    Dim3 grid = configuration.grid;
    Dim3 block = configuration.block;
    Geometry geometry = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, configuration.shared};
    return (LaunchRequest){geometry, configuration.stream, arguments, cooperative, NULL, 0};
}

/* Before CUDA 13 the runtime itself refused a bad grid or block, with an error of its own. */
static Status launch(const void *function, LaunchRequest request) {
    gpu()->call_geometry(&request.geometry);
    Kernel *kernel = NULL;
    Status status = THEN(find_kernel(&kernel, function), gpu()->kernel_launch(kernel, &request));
    const KernelLimits unknown = {0};
    bool misshapen =
        limits_check(&request.geometry, &unknown, LIMIT_REGISTERS_PER_MULTIPROCESSOR).kind == LIMIT_GEOMETRY;
    return status == CUDA_ERROR_INVALID_VALUE && misshapen && runtime_release < 13000
               ? ERROR_INVALID_CONFIGURATION
               : status;
}

ENTRY_POINT(cudaLaunchKernel, const void *function, Dim3 grid, Dim3 block, void **arguments, size_t shared,
            void *stream) {
    return ANSWER(
        launch(function, request_for((Configuration){grid, block, shared, stream}, arguments, false)));
}

ENTRY_POINT(__cudaLaunchKernel, const void *handle, Dim3 grid, Dim3 block, void **arguments, size_t shared,
            void *stream) {
    return ANSWER(
        launch(handle, request_for((Configuration){grid, block, shared, stream}, arguments, false)));
}

ENTRY_POINT(cudaLaunchCooperativeKernel, const void *function, Dim3 grid, Dim3 block, void **arguments,
            size_t shared, void *stream) {
    return ANSWER(
        launch(function, request_for((Configuration){grid, block, shared, stream}, arguments, true)));
}

/* As cudaLaunchConfig_t. */
typedef struct ExtendedConfiguration {
    Configuration plain;
    const LaunchAttribute *attributes;
    unsigned count;
} ExtendedConfiguration;

static Status launch_extended(const ExtendedConfiguration *configuration, const void *function,
                              void **arguments) {
    LaunchRequest request = request_for(configuration->plain, arguments, false);
    request.attributes = configuration->attributes;
    request.attribute_count = configuration->count;
    return launch(function, request);
}

ENTRY_POINT(cudaLaunchKernelExC, const ExtendedConfiguration *configuration, const void *function,
            void **arguments) {
    return ANSWER(configuration ? launch_extended(configuration, function, arguments)
                                : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cudaGetKernel, const void **handle, const void *function) {
    Kernel *kernel = NULL;
    return ANSWER(THEN(find_kernel(&kernel, function), GIVE(handle, function)));
}

ENTRY_POINT(cudaGetFuncBySymbol, Kernel **kernel, const void *function) {
    return ANSWER(kernel ? find_kernel(kernel, function) : CUDA_ERROR_INVALID_VALUE);
}

/* As cudaFuncAttributes: three sizes, then numbers. */
typedef struct FunctionAttributes {
    size_t sizes[3];
    int numbers[7];
    int since_12[22];
} FunctionAttributes;

static Status read_attributes(FunctionAttributes *attributes, Kernel *kernel) {
    static const int order[] = {
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        CU_FUNC_ATTRIBUTE_NUM_REGS,
        CU_FUNC_ATTRIBUTE_PTX_VERSION,
        CU_FUNC_ATTRIBUTE_BINARY_VERSION,
        CU_FUNC_ATTRIBUTE_CACHE_MODE_CA,
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    };
    for (size_t index = 0; index < sizeof order / sizeof *order; index++) {
        int value = 0;
        gpu()->kernel_attribute(&value, kernel, order[index]);
        if (index < 3) {
            attributes->sizes[index] = (size_t)value;
        } else {
            attributes->numbers[index - 3] = value;
        }
    }
    if (runtime_release > 12000) {
        memset(attributes->since_12, 0, sizeof attributes->since_12);
    }
    return 0;
}

ENTRY_POINT(cudaFuncGetAttributes, FunctionAttributes *attributes, const void *function) {
    Kernel *kernel = NULL;
    return ANSWER(attributes ? THEN(find_kernel(&kernel, function), read_attributes(attributes, kernel))
                             : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cudaFuncSetAttribute, const void *function, int attr, int value) {
    Kernel *kernel = NULL;
    return ANSWER(WITH(attr, WITH(value, THEN(find_kernel(&kernel, function),
                                              gpu()->kernel_set_attribute(kernel, attr, value)))));
}

ENTRY_POINT(cudaFuncSetCacheConfig, const void *function) {
    Kernel *kernel = NULL;
    return ANSWER(find_kernel(&kernel, function));
}

ENTRY_POINT(cudaFuncSetSharedMemConfig, const void *function) {
    Kernel *kernel = NULL;
    return ANSWER(find_kernel(&kernel, function));
}

static Status occupancy(int *blocks, const void *function, int threads, size_t shared) {
    Kernel *kernel = NULL;
    return THEN(find_kernel(&kernel, function), gpu()->kernel_occupancy(blocks, kernel, threads, shared));
}

ENTRY_POINT(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *function, int threads,
            size_t shared) {
    return ANSWER(occupancy(blocks, function, threads, shared));
}

ENTRY_POINT(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *blocks, const void *function,
            int threads, size_t shared) {
    return ANSWER(occupancy(blocks, function, threads, shared));
}
