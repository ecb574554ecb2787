/* The runtime API: memory, symbols and textures. */
#include "runtime.h"

#define COUNTED(status) WITH(count, status)

static Status allocate(void **address, size_t size, Memory kind) {
    return WITH(size, gpu()->memory_allocate((void *)address, size, kind));
}

ENTRY_POINT(cudaMalloc, void **address, size_t size) {
    return ANSWER(allocate(address, size, MEMORY_DEVICE));
}

ENTRY_POINT(cudaMallocAsync, void **address, size_t size, void *stream) {
    return IN_STREAM(stream, allocate(address, size, MEMORY_DEVICE));
}

ENTRY_POINT(cudaMallocManaged, void **address, size_t size) {
    return ANSWER(allocate(address, size, MEMORY_MANAGED));
}

ENTRY_POINT(cudaMallocHost, void **address, size_t size) {
    return ANSWER(allocate(address, size, MEMORY_PINNED));
}

ENTRY_POINT(cudaHostAlloc, void **address, size_t size) {
    return ANSWER(allocate(address, size, MEMORY_PINNED));
}

ENTRY_POINT(cudaMallocPitch, void **address, size_t *pitch, size_t width, size_t height) {
    return ANSWER(
        WITH(width, WITH(height, gpu()->memory_allocate_pitched((void *)address, pitch, width, height))));
}

ENTRY_POINT(cudaFree, uint64_t address) {
    return ANSWER(gpu()->memory_free(address, false));
}

ENTRY_POINT(cudaFreeAsync, uint64_t address, void *stream) {
    return IN_STREAM(stream, gpu()->memory_free(address, false));
}

ENTRY_POINT(cudaFreeHost, uint64_t address) {
    return ANSWER(gpu()->memory_free(address, true));
}

ENTRY_POINT(cudaHostRegister, uint64_t address, size_t size) {
    return ANSWER(WITH(size, gpu()->memory_register(address, size)));
}

ENTRY_POINT(cudaHostUnregister, uint64_t address) {
    return ANSWER(gpu()->memory_unregister(address));
}

ENTRY_POINT(cudaHostGetDevicePointer, void **mapped, uint64_t address) {
    return ANSWER(gpu()->memory_map((void *)mapped, address));
}

ENTRY_POINT(cudaMemGetInfo, size_t *available, size_t *total) {
    return ANSWER(gpu()->memory_usage(available, total));
}

/* As cudaPointerAttributes; Memory is numbered as cudaMemoryType is. */
typedef struct PointerAttributes {
    int type, device;
    uint64_t on_device, on_host;
} PointerAttributes;

static PointerAttributes attributes_of(uint64_t address) {
    enum { NO_DEVICE = -2 };
    Memory kind = gpu()->memory_kind(address);
    kind = kind == MEMORY_CONSTANT ? MEMORY_DEVICE : kind;
    return (PointerAttributes){(int)kind, kind == MEMORY_NONE ? NO_DEVICE : 0,
                               kind == MEMORY_NONE ? 0 : address, kind == MEMORY_DEVICE ? 0 : address};
}

ENTRY_POINT(cudaPointerGetAttributes, PointerAttributes *attributes, uint64_t address) {
    return ANSWER(GIVE(attributes, attributes_of(address)));
}

/* Hints change nothing, but whether one is accepted depends on the system, unless the memory is managed. */
static Status hint(uint64_t address) {
    int concurrent = 0;
    gpu()->gpu_attribute(&concurrent, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    return concurrent && gpu()->memory_kind(address) == MEMORY_MANAGED ? 0
                                                                       : gpu()->gpu_unmodelled("this hint");
}

#define HINT(name)                        \
    ENTRY_POINT(name, uint64_t address) { \
        return ANSWER(hint(address));     \
    }

HINT(cudaMemPrefetchAsync)
HINT(cudaMemPrefetchAsync_v2)
HINT(cudaMemAdvise)
HINT(cudaMemAdvise_v2)

static Status copy(uint64_t to, uint64_t from, size_t count, unsigned direction) {
    return direction > ANY_DIRECTION ? ERROR_INVALID_DIRECTION
                                     : gpu()->memory_copy(to, from, count, direction);
}

ENTRY_POINT(cudaMemcpy, uint64_t to, uint64_t from, size_t count, unsigned kind) {
    return ANSWER(
        COUNTED(WITH(kind, THEN(copy(to, from, count, kind), gpu()->handle_wait(HANDLE_STREAM, NULL)))));
}

ENTRY_POINT(cudaMemcpyAsync, uint64_t to, uint64_t from, size_t count, unsigned kind, void *stream) {
    return IN_STREAM(stream, COUNTED(WITH(kind, copy(to, from, count, kind))));
}

static Status copy_peer(uint64_t to, int to_device, uint64_t from, int from_device, size_t count) {
    return THEN(THEN(gpu()->gpu_check_device(to_device), gpu()->gpu_check_device(from_device)),
                copy(to, from, count, DEVICE_TO_DEVICE) ? gpu()->gpu_unmodelled("this copy may be refused")
                                                        : 0);
}

ENTRY_POINT(cudaMemcpyPeer, uint64_t to, int to_device, uint64_t from, int from_device, size_t count) {
    return ANSWER(copy_peer(to, to_device, from, from_device, count));
}

ENTRY_POINT(cudaMemcpyPeerAsync, uint64_t to, int to_device, uint64_t from, int from_device, size_t count,
            void *stream) {
    return IN_STREAM(stream, copy_peer(to, to_device, from, from_device, count));
}

static void give_rows(GivenRole role, uint64_t address, size_t pitch, size_t width, size_t height) {
    if (width > 0 && height > 0) {
        gpu()->call_given(role, address, pitch >= width ? (height - 1) * pitch + width : width);
    }
}

static Status copy_rows(uint64_t to, size_t dpitch, uint64_t from, size_t spitch, size_t width, size_t height,
                        unsigned kind) {
    give_rows(GIVEN_DESTINATION, to, dpitch, width, height);
    give_rows(GIVEN_SOURCE, from, spitch, width, height);
    Status status = height > 1 && (width > dpitch || width > spitch) ? ERROR_INVALID_PITCH : 0;
    if (status != 0 && copy(to, from, width, kind) != 0) {
        return gpu()->gpu_unmodelled("a pitch and a pointer are both wrong, and either may be reported");
    }
    for (size_t row = 0; status == 0 && width > 0 && row < height; row++) {
        status = copy(to + row * dpitch, from + row * spitch, width, kind);
    }
    return WITH(dpitch, WITH(spitch, WITH(width, WITH(height, WITH(kind, status)))));
}

ENTRY_POINT(cudaMemcpy2D, uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch, size_t width,
            size_t height, unsigned direction) {
    return ANSWER(copy_rows(to, to_pitch, from, from_pitch, width, height, direction));
}

ENTRY_POINT(cudaMemcpy2DAsync, uint64_t to, size_t to_pitch, uint64_t from, size_t from_pitch, size_t width,
            size_t height, unsigned direction, void *stream) {
    return IN_STREAM(stream, copy_rows(to, to_pitch, from, from_pitch, width, height, direction));
}

ENTRY_POINT(cudaMemset, uint64_t to, int value, size_t count) {
    return ANSWER(WITH(value, COUNTED(gpu()->memory_fill(to, (uint8_t)value, 1, count))));
}

ENTRY_POINT(cudaMemsetAsync, uint64_t to, int value, size_t count, void *stream) {
    return IN_STREAM(stream, WITH(value, COUNTED(gpu()->memory_fill(to, (uint8_t)value, 1, count))));
}

static Status fill_rows(uint64_t to, size_t pitch, int value, size_t width, size_t height) {
    give_rows(GIVEN_DESTINATION, to, pitch, width, height);
    Status status = height > 1 && width > pitch ? CUDA_ERROR_INVALID_VALUE : 0;
    for (size_t row = 0; status == 0 && width > 0 && row < height; row++) {
        status = gpu()->memory_fill(to + row * pitch, (uint8_t)value, 1, width);
    }
    return WITH(pitch, WITH(value, WITH(width, WITH(height, status))));
}

ENTRY_POINT(cudaMemset2D, uint64_t to, size_t pitch, int value, size_t width, size_t height) {
    return ANSWER(fill_rows(to, pitch, value, width, height));
}

ENTRY_POINT(cudaMemset2DAsync, uint64_t to, size_t pitch, int value, size_t width, size_t height,
            void *stream) {
    return IN_STREAM(stream, fill_rows(to, pitch, value, width, height));
}

/* `usual` is the direction between the host and the symbol. */
static Status copy_symbol(const void *symbol, uint64_t other, size_t count, size_t offset, unsigned direction,
                          Direction usual) {
    uint64_t address = 0;
    size_t size = 0;
    Status status = COUNTED(WITH(offset, count > 0 ? find_variable(&address, &size, symbol) : 0));
    if (status != 0 || count == 0) {
        return status;
    }
    if (!other) {
        return copy(0, 0, count, usual); /* for the reason, which the probe gives whatever the size */
    }
    if (offset > size || count > size - offset) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (direction != usual && direction != DEVICE_TO_DEVICE && direction != ANY_DIRECTION) {
        return ERROR_INVALID_DIRECTION;
    }
    return usual == HOST_TO_DEVICE ? copy(address + offset, other, count, direction)
                                   : copy(other, address + offset, count, direction);
}

ENTRY_POINT(cudaMemcpyToSymbol, const void *symbol, uint64_t from, size_t count, size_t offset,
            unsigned direction) {
    return ANSWER(copy_symbol(symbol, from, count, offset, direction, HOST_TO_DEVICE));
}

ENTRY_POINT(cudaMemcpyToSymbolAsync, const void *symbol, uint64_t from, size_t count, size_t offset,
            unsigned direction, void *stream) {
    return IN_STREAM(stream, copy_symbol(symbol, from, count, offset, direction, HOST_TO_DEVICE));
}

ENTRY_POINT(cudaMemcpyFromSymbol, uint64_t to, const void *symbol, size_t count, size_t offset,
            unsigned direction) {
    return ANSWER(copy_symbol(symbol, to, count, offset, direction, DEVICE_TO_HOST));
}

ENTRY_POINT(cudaMemcpyFromSymbolAsync, uint64_t to, const void *symbol, size_t count, size_t offset,
            unsigned direction, void *stream) {
    return IN_STREAM(stream, copy_symbol(symbol, to, count, offset, direction, DEVICE_TO_HOST));
}

ENTRY_POINT(cudaGetSymbolAddress, uint64_t *address, const void *symbol) {
    return ANSWER(find_variable(address, NULL, symbol));
}

ENTRY_POINT(cudaGetSymbolSize, size_t *size, const void *symbol) {
    return ANSWER(find_variable(NULL, size, symbol));
}

/* As cudaChannelFormatDesc. It only fills a structure, and globals' constructors call it. */
typedef struct ChannelFormat {
    int x, y, z, w, kind;
} ChannelFormat;

ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (ChannelFormat){x, y, z, w, kind};
}

ENTRY_POINT(cudaCreateTextureObject, void *texture, const void *description, const void *sampling,
            const void *view) {
    return ANSWER(gpu()->texture_create(API_RUNTIME, texture, description, sampling, view));
}

ENTRY_POINT(cudaDestroyTextureObject, uint64_t texture) {
    return ANSWER(gpu()->texture_destroy(texture));
}
