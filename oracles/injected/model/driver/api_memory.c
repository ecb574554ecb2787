/* The driver API: memory, streams and events. */
#include "entry.h"

#undef cuEventElapsedTime

static Status allocate(void *address, size_t bytesize, Memory kind) {
    return WITH(bytesize, bytesize > 0 ? memory_allocate(address, bytesize, kind) : CUDA_ERROR_INVALID_VALUE);
}

static Status copy(uint64_t to, uint64_t from, size_t ByteCount, Direction direction) {
    return WITH(ByteCount, memory_copy(to, from, ByteCount, direction));
}

ENTRY_POINT(cuMemAlloc, CUdeviceptr *address, size_t size) {
    return IN_CONTEXT(allocate(address, size, MEMORY_DEVICE));
}

ENTRY_POINT(cuMemAllocAsync, CUdeviceptr *address, size_t size, CUstream stream) {
    return IN_STREAM(stream, allocate(address, size, MEMORY_DEVICE));
}

ENTRY_POINT(cuMemAllocManaged, CUdeviceptr *address, size_t size, unsigned flags) {
    return IN_CONTEXT(flags ? allocate(address, size, MEMORY_MANAGED) : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cuMemAllocPitch, CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
            unsigned element) {
    bool valid = width > 0 && height > 0 && (element == 4 || element == 8 || element == 16);
    return IN_CONTEXT(valid ? memory_allocate_pitched(address, pitch, width, height)
                            : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cuMemAllocHost, void **address, size_t size) {
    return IN_CONTEXT(allocate((void *)address, size, MEMORY_PINNED));
}

ENTRY_POINT(cuMemHostAlloc, void **address, size_t size, unsigned flags) {
    (void)flags;
    return IN_CONTEXT(allocate((void *)address, size, MEMORY_PINNED));
}

ENTRY_POINT(cuMemHostGetDevicePointer, CUdeviceptr *mapped, void *address, unsigned flags) {
    return IN_CONTEXT(flags ? CUDA_ERROR_INVALID_VALUE : memory_map(mapped, (uintptr_t)address));
}

ENTRY_POINT(cuMemHostRegister, void *address, size_t size, unsigned flags) {
    (void)flags;
    return IN_CONTEXT(memory_register((uintptr_t)address, size));
}

ENTRY_POINT(cuMemHostUnregister, void *address) {
    return IN_CONTEXT(memory_unregister((uintptr_t)address));
}

ENTRY_POINT(cuMemGetAddressRange, CUdeviceptr *start, size_t *size, CUdeviceptr address) {
    return IN_CONTEXT(memory_range(address, start, size));
}

/* Those that launchers ask for, to see whether a kernel can reach an argument. */
static Status pointer_attribute(void *value, CUpointer_attribute attribute, uint64_t address) {
    Memory kind = memory_kind(address);
    switch (kind == MEMORY_NONE ? 0 : attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return GIVE((CUcontext *)value, gpu_context());
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return GIVE((unsigned *)value, kind == MEMORY_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return GIVE((uint64_t *)value, address);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return GIVE((int *)value, 0);
    default:
        return gpu_unmodelled("this attribute, or a pointer that is no allocation");
    }
}

ENTRY_POINT(cuPointerGetAttribute, void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    return ANSWER(NEEDS_INIT, pointer_attribute(value, attribute, address));
}

ENTRY_POINT(cuMemFree, CUdeviceptr address) {
    return ANSWER(NEEDS_INIT, memory_free(address, false));
}

ENTRY_POINT(cuMemFreeAsync, CUdeviceptr address, CUstream stream) {
    return IN_STREAM(stream, memory_free(address, false));
}

ENTRY_POINT(cuMemFreeHost, void *address) {
    return ANSWER(NEEDS_INIT, memory_free((uintptr_t)address, true));
}

ENTRY_POINT(cuMemGetInfo, size_t *available, size_t *total) {
    return IN_CONTEXT(memory_usage(available, total));
}

#define COPIES(name, To, From, direction)                                                \
    ENTRY_POINT(name, To to, From from, size_t size) {                                   \
        return IN_CONTEXT(copy((uintptr_t)to, (uintptr_t)from, size, direction));        \
    }                                                                                    \
    ENTRY_POINT(name##Async, To to, From from, size_t size, CUstream stream) {           \
        return IN_STREAM(stream, copy((uintptr_t)to, (uintptr_t)from, size, direction)); \
    }

COPIES(cuMemcpy, CUdeviceptr, CUdeviceptr, ANY_DIRECTION)
COPIES(cuMemcpyHtoD, CUdeviceptr, const void *, HOST_TO_DEVICE)
COPIES(cuMemcpyDtoH, void *, CUdeviceptr, DEVICE_TO_HOST)
COPIES(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr, DEVICE_TO_DEVICE)

#define FILLS(name, Element)                                                             \
    ENTRY_POINT(name, CUdeviceptr to, Element value, size_t N) {                         \
        return IN_CONTEXT(WITH(N, memory_fill(to, value, sizeof value, N)));             \
    }                                                                                    \
    ENTRY_POINT(name##Async, CUdeviceptr to, Element value, size_t N, CUstream stream) { \
        return IN_STREAM(stream, WITH(N, memory_fill(to, value, sizeof value, N)));      \
    }

FILLS(cuMemsetD8, unsigned char)
FILLS(cuMemsetD16, unsigned short)
FILLS(cuMemsetD32, unsigned)

ENTRY_POINT(cuStreamCreate, CUstream *stream, unsigned flags) {
    return IN_CONTEXT(handle_create(HANDLE_STREAM, (void *)stream, flags));
}

ENTRY_POINT(cuStreamCreateWithPriority, CUstream *stream, unsigned flags, int priority) {
    return IN_CONTEXT(stream_create((void *)stream, flags, priority));
}

ENTRY_POINT(cuStreamGetPriority, CUstream stream, int *priority) {
    return IN_CONTEXT(stream_priority(stream, priority));
}

ENTRY_POINT(cuStreamGetFlags, CUstream stream, unsigned *flags) {
    return IN_CONTEXT(handle_flags(HANDLE_STREAM, stream, flags));
}

ENTRY_POINT(cuStreamDestroy, CUstream stream) {
    return ANSWER(NEEDS_INIT, handle_destroy(HANDLE_STREAM, stream));
}

ENTRY_POINT(cuStreamSynchronize, CUstream stream) {
    return IN_CONTEXT(handle_wait(HANDLE_STREAM, stream));
}

ENTRY_POINT(cuStreamQuery, CUstream stream) {
    return IN_CONTEXT(handle_wait(HANDLE_STREAM, stream));
}

ENTRY_POINT(cuStreamGetCtx, CUstream stream, CUcontext *context) {
    return IN_STREAM(stream, GIVE(context, gpu_context()));
}

ENTRY_POINT(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned flags) {
    (void)flags;
    return IN_STREAM(stream, handle_check(HANDLE_EVENT, event));
}

ENTRY_POINT(cuEventCreate, CUevent *event, unsigned flags) {
    return IN_CONTEXT(handle_create(HANDLE_EVENT, (void *)event, flags));
}

ENTRY_POINT(cuEventDestroy, CUevent event) {
    return ANSWER(NEEDS_INIT, handle_destroy(HANDLE_EVENT, event));
}

ENTRY_POINT(cuEventRecord, CUevent event, CUstream stream) {
    return IN_CONTEXT(event_record(event, stream));
}

ENTRY_POINT(cuEventSynchronize, CUevent event) {
    return ANSWER(NEEDS_INIT, handle_wait(HANDLE_EVENT, event));
}

ENTRY_POINT(cuEventQuery, CUevent event) {
    return ANSWER(NEEDS_INIT, handle_wait(HANDLE_EVENT, event));
}

ENTRY_POINT(cuEventElapsedTime_v2, float *milliseconds, CUevent start, CUevent end) {
    return ANSWER(NEEDS_INIT, event_elapsed(milliseconds, start, end));
}

ENTRY_POINT(cuEventElapsedTime, float *milliseconds, CUevent start, CUevent end) {
    return cuEventElapsedTime_v2(milliseconds, start, end);
}
