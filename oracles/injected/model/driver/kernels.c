/* A launch is checked against its limits and then skipped. */
#include "state.h"

#include <stdlib.h>

/* Attributes of launches and of functions, and an error; newer than the oldest cuda.h that this builds with.
 */
enum { ATTRIBUTE_COOPERATIVE = 2, ATTRIBUTE_CLUSTER = 4, ATTRIBUTE_PREFERRED_CLUSTER = 11 };
enum { FUNCTION_ALLOWS_LARGE_CLUSTERS = 14, ERROR_INVALID_CLUSTER_SIZE = 912 };
enum { FIRST_WITH_CLUSTERS = 90, PORTABLE_CLUSTER = 8 };

static Ledger kernels;

Kernel *kernel_new(Module *module, Bytes name) {
    Kernel *kernel = gpu_new(sizeof *kernel);
    *kernel = (Kernel){.name = gpu_copy_text(name),
                       .next = module->kernels,
                       .module = module,
                       .max_dynamic_shared = LIMIT_SHARED_WITHOUT_OPT_IN};
    module->kernels = kernel;
    ledger_add(&kernels, (uintptr_t)kernel, 1);
    return kernel;
}

void kernel_delete(Kernel *kernel) {
    ledger_release(&kernels, (uintptr_t)kernel);
    free(kernel->parameter_sizes);
    free(kernel->name);
    free(kernel);
}

bool kernel_is_live(const Kernel *kernel) {
    const Allocation *entry = ledger_find(&kernels, (uintptr_t)kernel);
    return entry && !entry->freed;
}

static int64_t smaller(int64_t one, int64_t other) {
    return one < other ? one : other;
}

static KernelLimits limits_of(const Kernel *kernel) {
    int threads = limits_threads_for_registers(kernel->registers, gpu_device()->registers_per_block);
    return (KernelLimits){kernel->bounds > 0 ? (int)smaller(kernel->bounds, threads) : threads,
                          kernel->registers, kernel->static_shared, kernel->max_dynamic_shared};
}

static int resident_blocks(const Kernel *kernel, int64_t threads, size_t dynamic_shared) {
    const Device *device = gpu_device();
    if (threads > limits_of(kernel).max_threads || dynamic_shared > (size_t)kernel->max_dynamic_shared) {
        return 0;
    }
    int64_t warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    int64_t warp_registers = ((int64_t)kernel->registers * WARP_SIZE + 255) / 256 * 256;
    int64_t shared = kernel->static_shared + (int64_t)dynamic_shared + (device->number >= 80 ? 1024 : 0);
    int64_t blocks =
        smaller(device->blocks_per_multiprocessor, device->threads_per_multiprocessor / WARP_SIZE / warps);
    if (warp_registers > 0) {
        blocks = smaller(blocks, LIMIT_REGISTERS_PER_MULTIPROCESSOR / warp_registers / 4 * 4 / warps);
    }
    if (shared > 0) {
        blocks = smaller(blocks, ((int64_t)device->shared_kib_per_multiprocessor << 10) /
                                     ((shared + 127) / 128 * 128));
    }
    return (int)blocks;
}

/* NULL if the launch has no such attribute. */
static const uint32_t *attribute_of(const LaunchRequest *request, int kind) {
    const uint32_t *value = NULL;
    for (unsigned index = 0; request->attributes && index < request->attribute_count; index++) {
        value = request->attributes[index].kind == kind ? request->attributes[index].value : value;
    }
    return value;
}

static bool is_cooperative(const LaunchRequest *request) {
    const uint32_t *value = attribute_of(request, ATTRIBUTE_COOPERATIVE);
    return request->cooperative || (value && *value);
}

static Status check_limits(const Kernel *kernel, const LaunchRequest *request) {
    const Geometry *geometry = &request->geometry;
    KernelLimits limits = limits_of(kernel);
    call_kernel_limits(&limits);
    LimitKind broken = limits_check(geometry, &limits, gpu_device()->registers_per_block).kind;
    uint64_t threads = (uint64_t)geometry->block[0] * geometry->block[1] * geometry->block[2];
    uint64_t blocks = (uint64_t)geometry->grid[0] * geometry->grid[1] * geometry->grid[2];
    if (broken == LIMIT_REGISTERS && (kernel->bounds == 0 || threads <= (uint64_t)kernel->bounds)) {
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    }
    if (broken != LIMIT_KEPT ||
        (kernel->required[0] && memcmp(kernel->required, geometry->block, sizeof kernel->required) != 0)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (is_cooperative(request) &&
        blocks > (uint64_t)resident_blocks(kernel, (int64_t)threads, geometry->shared) *
                     gpu_device()->multiprocessors) {
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    }
    return 0;
}

/* A cluster of a portable size that divides the grid is sure to be accepted. The refusals are those measured
 * on an H100, of launches with no other fault. */
static Status check_cluster(const Kernel *kernel, const LaunchRequest *request) {
    const uint32_t *asked = attribute_of(request, ATTRIBUTE_CLUSTER);
    const uint32_t *preferred = attribute_of(request, ATTRIBUTE_PREFERRED_CLUSTER);
    call_structure(STRUCTURE_CLUSTER, asked);
    if (!asked && !kernel->cluster[0] && !kernel->needs_cluster) {
        return 0;
    }
    const uint32_t *size = asked ? asked : kernel->cluster;
    bool known = gpu_device()->number >= FIRST_WITH_CLUSTERS && !is_cooperative(request) &&
                 !(preferred && *preferred) && size[0] && size[1] && size[2];
    bool fits = !kernel->cluster[0] || memcmp(size, kernel->cluster, sizeof kernel->cluster) == 0;
    double blocks = 1;
    for (size_t axis = 0; known && axis < 3; axis++) {
        fits = fits && request->geometry.grid[axis] % size[axis] == 0;
        blocks *= size[axis];
    }
    bool portable = blocks <= PORTABLE_CLUSTER;
    if (known && (!fits || (!portable && !kernel->allows_large_clusters)) && !check_limits(kernel, request)) {
        return ERROR_INVALID_CLUSTER_SIZE;
    }
    return known && fits && portable && (!kernel->cluster_bound || blocks <= kernel->cluster_bound)
               ? 0
               : gpu_unmodelled("the device may refuse this thread block cluster");
}

Status kernel_launch(Kernel *kernel, const LaunchRequest *request) {
    call_geometry(&request->geometry);
    if (!kernel_is_live(kernel)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    call_kernel(kernel->name, NULL);
    Parameters parameters = {request->arguments, kernel->parameter_sizes, kernel->parameter_count};
    call_launches(kernel, request->arguments || parameters.count == 0 ? &parameters : NULL);
    Status status = THEN(handle_check(HANDLE_STREAM, request->stream),
                         THEN(check_cluster(kernel, request), check_limits(kernel, request)));
    if (status == 0) {
        memory_skip_kernel(kernel->name);
    }
    return status;
}

Status kernel_attribute(int *value, Kernel *kernel, int attribute) {
    if (!kernel_is_live(kernel)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = limits_of(kernel).max_threads,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = kernel->static_shared,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = kernel->local_size,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = kernel->registers,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = kernel->ptx_version,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = kernel->binary_version,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = kernel->max_dynamic_shared,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = -1,
    };
    if (attribute < 0 || (size_t)attribute >= sizeof values / sizeof *values) {
        return gpu_unmodelled("thread block clusters");
    }
    return GIVE(value, values[attribute]);
}

Status kernel_set_attribute(Kernel *kernel, int attribute, int value) {
    if (!kernel_is_live(kernel)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
        return value >= -1 && value <= 100 ? 0 : CUDA_ERROR_INVALID_VALUE;
    }
    if (attribute == FUNCTION_ALLOWS_LARGE_CLUSTERS && gpu_device()->number >= FIRST_WITH_CLUSTERS) {
        kernel->allows_large_clusters = value != 0;
        return 0;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        return attribute < CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                   ? CUDA_ERROR_INVALID_VALUE
                   : gpu_unmodelled("thread block clusters");
    }
    if (value < 0 || (int64_t)value + kernel->static_shared > (int64_t)gpu_device()->shared_kib_per_block
                                                                  << 10) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    kernel->max_dynamic_shared = value;
    return 0;
}

Status kernel_occupancy(int *blocks, Kernel *kernel, int threads, size_t shared) {
    if (!kernel_is_live(kernel)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    return threads > 0 ? GIVE(blocks, resident_blocks(kernel, threads, shared)) : CUDA_ERROR_INVALID_VALUE;
}
