/* The modelled GPU: one in a process, living in the stand-in libcuda.so.1. The stand-in driver API calls
 * these functions directly. Each copy of the stand-in runtime calls them through a table, so that a program
 * links nothing but that small runtime.
 *
 * All are called between gpu_enter and gpu_leave, which hold the one lock. A Status is 0 or an error, which
 * the runtime and the driver number alike. No kernel is ever executed. */
#pragma once

#include "../probe/recorder.h"

#include <cuda.h>

typedef int Status;
typedef struct Module Module;
typedef struct Kernel Kernel;

/* Gives up on the current call, and says so in an event. `why` may be NULL. */
Status gpu_unmodelled(const char *why);
#define TWO_FAULTS "it has no place for its result and another fault, and either may be reported"

/* session.c */
void gpu_enter(Api api, const char *name);
/* Returns the call's result, which during a capture may be another. */
Status gpu_leave(Status status);
/* NULL for an error that CUDA does not define. */
const char *gpu_describe(Api api, const char *call, Status status, bool by_name);
/* For a runtime: as cuInit, with the primary context made current. */
Status gpu_attach(void);
Status gpu_check_device(int ordinal);
const char *gpu_name(void);
/* `attribute` is a CUdevice_attribute. */
Status gpu_attribute(int *value, int attribute);
Status gpu_get_limit(size_t *value, int limit);
Status gpu_set_limit(int limit, size_t value);
Status gpu_reset(void);

/* memory.c */
typedef enum Memory { MEMORY_NONE, MEMORY_PINNED, MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_CONSTANT } Memory;
/* As cudaMemcpyKind. */
typedef enum Direction {
    HOST_TO_HOST,
    HOST_TO_DEVICE,
    DEVICE_TO_HOST,
    DEVICE_TO_DEVICE,
    ANY_DIRECTION
} Direction;

Status memory_allocate(void *address, size_t size, Memory kind);
Status memory_allocate_pitched(void *address, size_t *pitch, size_t width, size_t height);
Status memory_free(uint64_t address, bool pinned);
Status memory_register(uint64_t address, size_t size);
Status memory_unregister(uint64_t address);
/* Where the device sees pinned memory. */
Status memory_map(void *mapped, uint64_t address);
Status memory_copy(uint64_t to, uint64_t from, size_t size, Direction direction);
/* Writes `count` elements of `width` bytes. */
Status memory_fill(uint64_t to, uint32_t value, size_t width, size_t count);
Status memory_usage(size_t *available, size_t *total);
Memory memory_kind(uint64_t address);

/* streams.c; all work is done at once, so streams and events only have to exist. */
Status handle_create(HandleKind kind, void *handle, unsigned flags);
Status handle_destroy(HandleKind kind, const void *handle);
Status handle_check(HandleKind kind, const void *handle);
Status handle_flags(HandleKind kind, const void *handle, unsigned *flags);
Status handle_wait(HandleKind kind, const void *handle);
Status event_record(const void *event, const void *stream);
Status event_elapsed(float *milliseconds, const void *start, const void *end);

/* textures.c; the descriptions are laid out as that API has them. */
Status texture_create(Api api, void *texture, const void *description, const void *sampling,
                      const void *view);
Status texture_destroy(uint64_t texture);

/* modules.c */
typedef struct JitOptions {
    unsigned count;
    const CUjit_option *options;
    void **values;
} JitOptions;

Module *module_new(void);
/* Adds what the device can run of PTX, a cubin or a fat binary. `jit` may be NULL. */
Status module_add(Module *module, const void *image, bool relocatable, const JitOptions *jit);
void module_delete(Module *module);
/* As a program loads a module, or a library, which is compiled when it is first used. */
typedef enum Loading { AT_ONCE, LAZILY } Loading;
Status module_load(void *result, const void *image, const JitOptions *jit, Loading loading);
Status module_load_file(void *result, const char *path, const JitOptions *jit, Loading loading);
Status module_unload(Module *module);
Status module_count_kernels(unsigned *count, Module *module);
Status module_kernel(Kernel **kernel, Module *module, const char *name);
/* Either result may be NULL. */
Status module_variable(void *address, size_t *size, Module *module, const char *name);

/* kernels.c */
/* As cudaLaunchAttribute and CUlaunchAttribute. */
typedef struct LaunchAttribute {
    int kind, padding;
    uint32_t value[16];
} LaunchAttribute;

typedef struct LaunchRequest {
    Geometry geometry;
    const void *stream;
    void **arguments;
    bool cooperative;
    const LaunchAttribute *attributes;
    unsigned attribute_count;
} LaunchRequest;

bool kernel_is_live(const Kernel *kernel);
Status kernel_launch(Kernel *kernel, const LaunchRequest *request);
/* `attribute` is a CUfunction_attribute. */
Status kernel_attribute(int *value, Kernel *kernel, int attribute);
Status kernel_set_attribute(Kernel *kernel, int attribute, int value);
Status kernel_occupancy(int *blocks, Kernel *kernel, int threads, size_t shared);

/* clang-format off */
#define GPU_SERVICES(X)                                                                                      \
    X(gpu_unmodelled) X(gpu_enter) X(gpu_leave) X(gpu_describe) X(gpu_attach) X(gpu_check_device)            \
    X(gpu_name) X(gpu_attribute) X(gpu_get_limit) X(gpu_set_limit) X(gpu_reset) X(memory_allocate)           \
    X(memory_allocate_pitched) X(memory_free) X(memory_register) X(memory_unregister) X(memory_map)          \
    X(memory_copy) X(memory_fill) X(memory_usage) X(memory_kind) X(handle_create) X(handle_destroy)          \
    X(handle_check) X(handle_flags) X(handle_wait) X(event_record) X(event_elapsed) X(module_new)            \
    X(module_add) X(module_delete) X(module_kernel) X(module_variable) X(kernel_launch) X(kernel_attribute)  \
    X(kernel_set_attribute) X(kernel_occupancy) X(call_number) X(call_kernel) X(call_symbol)                 \
    X(call_geometry) X(recorder_mention) X(module_load) X(module_load_file) X(module_unload)                 \
    X(module_count_kernels) X(kernel_is_live) X(call_given) X(texture_create) X(texture_destroy)
/* clang-format on */

#define GPU_SERVICE_MEMBER(name) __typeof__(name) *(name);
typedef struct GpuServices {
    size_t size; /* of this table, which tells a runtime from another version of cured */
    GPU_SERVICES(GPU_SERVICE_MEMBER)
} GpuServices;

#define GPU_SERVICES_SYMBOL "cured_gpu_services"

/* Defines an entry point, also under the names that --default-stream=per-thread gives it. */
#define ENTRY_POINT(name, ...) ENTRY_POINT_NAMED(name, __VA_ARGS__)
#define ENTRY_POINT_NAMED(name, ...)                                   \
    ENTRY_RESULT name(__VA_ARGS__);                                    \
    extern __typeof__(name) name##_ptsz __attribute__((alias(#name))); \
    extern __typeof__(name) name##_ptds __attribute__((alias(#name))); \
    ENTRY_RESULT name(__VA_ARGS__)

/* Stores a result through the caller's pointer. */
#define GIVE(pointer, value) ((pointer) ? (*(pointer) = (value), 0) : (Status)CUDA_ERROR_INVALID_VALUE)
/* The first status that is an error; what follows it is not evaluated. */
#define THEN(first, second) (__extension__((Status)(first) ?: (Status)(second)))
