/* One table says what each argument of the common calls means. A call that is not in it is still recorded,
 * only without numbers or a reason. */
#include "../files.h"
#include "real_driver.h"
#include "watch.h"

#include <ctype.h>
#include <stdlib.h>

/* An argument is a letter, and after a colon the name under which its number is recorded.
 *   p anything of 8 bytes   i anything of 4   b one byte   B two   k a cudaMemcpyKind
 *   n the size of what is allocated, read or written   N the same, in rows   P the pitch that is returned
 *   q the pitch of the pointer before it   Q the rows of a copy   a digit: a structure of that StructureKind
 *   o, h  where a device allocation, or one that the host can write, is returned
 *   H memory to pin   f to free   w, r  written and read   W, R  the same, and it must be an allocation
 *   s, e  a stream, an event   S, E  where one is returned   x, X  one to destroy
 *   g a new event's flags   c an event to record   t one to time
 *   F a kernel's host function   K its name   y a symbol   m an image   M its file
 *   L where a library is returned   u a library   j a linker   T the type of its input   z either, to end */
typedef struct ApiSignature {
    const char *call;
    const char *arguments[8];
} ApiSignature;

static const ApiSignature signatures[] = {
    {"cudaMalloc", {"o", "n:size"}},
    {"cudaMallocAsync", {"o", "n:size", "s"}},
    {"cudaMallocFromPoolAsync", {"o", "n:size", "p", "s"}},
    {"cudaMallocManaged", {"h", "n:size"}},
    {"cudaMallocHost", {"h", "n:size"}},
    {"cudaHostAlloc", {"h", "n:size"}},
    {"cudaMallocPitch", {"o", "P", "p:width", "N:height"}},
    {"cudaHostRegister", {"H", "n:size"}},
    {"cudaHostUnregister", {"f"}},
    {"cudaFree", {"f"}},
    {"cudaFreeAsync", {"f", "s"}},
    {"cudaFreeHost", {"f"}},
    {"cudaMemcpy", {"w", "r", "n:count", "k:kind"}},
    {"cudaMemcpyAsync", {"w", "r", "n:count", "k:kind", "s"}},
    {"cudaMemcpy2D", {"w", "q:dpitch", "r", "q:spitch", "n:width", "Q:height", "k:kind"}},
    {"cudaMemcpy2DAsync", {"w", "q:dpitch", "r", "q:spitch", "n:width", "Q:height", "k:kind", "s"}},
    {"cudaMemset", {"W", "i:value", "n:count"}},
    {"cudaMemsetAsync", {"W", "i:value", "n:count", "s"}},
    {"cudaMemset2D", {"W", "q:pitch", "i:value", "n:width", "Q:height"}},
    {"cudaMemset2DAsync", {"W", "q:pitch", "i:value", "n:width", "Q:height", "s"}},
    {"cudaMemcpyPeer", {"W", "i:dstDevice", "R", "i:srcDevice", "n:count"}},
    {"cudaMemcpyPeerAsync", {"W", "i:dstDevice", "R", "i:srcDevice", "n:count", "s"}},
    {"cudaMemcpy3D", {"3"}},
    {"cudaMemcpy3DAsync", {"3", "s"}},
    {"cudaMallocArray", {"p", "2", "p:width", "p:height", "i:flags"}},
    {"cudaMalloc3DArray", {"p", "2", "p:width", "p:height", "p:depth", "i:flags"}},
    {"cudaCreateTextureObject", {"p", "0", "1"}},
    {"cudaCreateSurfaceObject", {"p", "0"}},
    {"cudaMemcpyToSymbol", {"y", "r", "n:count", "p:offset"}},
    {"cudaMemcpyToSymbolAsync", {"y", "r", "n:count", "p:offset", "i", "s"}},
    {"cudaMemcpyFromSymbol", {"w", "y", "n:count", "p:offset"}},
    {"cudaMemcpyFromSymbolAsync", {"w", "y", "n:count", "p:offset", "i", "s"}},
    {"cudaGetSymbolAddress", {"p", "y"}},
    {"cudaGetSymbolSize", {"p", "y"}},
    {"cudaSetDevice", {"i:device"}},
    {"cudaGetDeviceProperties", {"p", "i:device"}},
    {"cudaDeviceGetAttribute", {"p", "i:attr", "i:device"}},
    {"cudaDeviceSetLimit", {"i:limit", "p:value"}},
    {"cudaFuncGetAttributes", {"p", "F"}},
    {"cudaFuncSetAttribute", {"F", "i:attr", "i:value"}},
    {"cudaFuncSetCacheConfig", {"F"}},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", {"p", "F"}},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", {"p", "F"}},
    {"cudaStreamCreate", {"S"}},
    {"cudaStreamCreateWithFlags", {"S", "i:flags"}},
    {"cudaStreamCreateWithPriority", {"S"}},
    {"cudaStreamDestroy", {"x"}},
    {"cudaStreamSynchronize", {"s"}},
    {"cudaStreamQuery", {"s"}},
    {"cudaStreamWaitEvent", {"s", "e"}},
    {"cudaEventCreate", {"E"}},
    {"cudaEventCreateWithFlags", {"E", "g:flags"}},
    {"cudaEventDestroy", {"X"}},
    {"cudaEventRecord", {"c", "s"}},
    {"cudaEventRecordWithFlags", {"c", "s"}},
    {"cudaEventSynchronize", {"e"}},
    {"cudaEventQuery", {"e"}},
    {"cudaEventElapsedTime", {"p", "t", "t"}},
    {"cuDeviceGet", {"p", "i:ordinal"}},
    {"cuCtxSetLimit", {"i:limit", "p:value"}},
    {"cuMemAlloc", {"o", "n:bytesize"}},
    {"cuMemAllocAsync", {"o", "n:bytesize", "s"}},
    {"cuMemAllocManaged", {"h", "n:bytesize"}},
    {"cuMemAllocHost", {"h", "n:bytesize"}},
    {"cuMemHostAlloc", {"h", "n:bytesize"}},
    {"cuMemAllocPitch", {"o", "P", "p", "N"}},
    {"cuMemFree", {"f"}},
    {"cuMemFreeAsync", {"f", "s"}},
    {"cuMemFreeHost", {"f"}},
    {"cuMemcpy", {"w", "r", "n:ByteCount"}},
    {"cuMemcpyAsync", {"w", "r", "n:ByteCount", "s"}},
    {"cuMemcpyHtoD", {"W", "r", "n:ByteCount"}},
    {"cuMemcpyHtoDAsync", {"W", "r", "n:ByteCount", "s"}},
    {"cuMemcpyDtoH", {"w", "R", "n:ByteCount"}},
    {"cuMemcpyDtoHAsync", {"w", "R", "n:ByteCount", "s"}},
    {"cuMemcpyDtoD", {"W", "R", "n:ByteCount"}},
    {"cuMemcpyDtoDAsync", {"W", "R", "n:ByteCount", "s"}},
    {"cuMemcpy2D", {"6"}},
    {"cuMemcpy2DUnaligned", {"6"}},
    {"cuMemcpy2DAsync", {"6", "s"}},
    {"cuMemcpy3D", {"7"}},
    {"cuMemcpy3DAsync", {"7", "s"}},
    {"cuTexObjectCreate", {"p", "4", "5"}},
    {"cuMemsetD8", {"W", "b", "n:N"}},
    {"cuMemsetD8Async", {"W", "b", "n:N", "s"}},
    {"cuMemsetD16", {"W", "B", "n:N"}},
    {"cuMemsetD16Async", {"W", "B", "n:N", "s"}},
    {"cuMemsetD32", {"W", "i", "n:N"}},
    {"cuMemsetD32Async", {"W", "i", "n:N", "s"}},
    {"cuStreamCreate", {"S"}},
    {"cuStreamCreateWithPriority", {"S"}},
    {"cuStreamDestroy", {"x"}},
    {"cuStreamSynchronize", {"s"}},
    {"cuStreamQuery", {"s"}},
    {"cuStreamWaitEvent", {"s", "e"}},
    {"cuEventCreate", {"E", "g"}},
    {"cuEventDestroy", {"X"}},
    {"cuEventRecord", {"c", "s"}},
    {"cuEventRecordWithFlags", {"c", "s"}},
    {"cuEventSynchronize", {"e"}},
    {"cuEventQuery", {"e"}},
    {"cuEventElapsedTime", {"p", "t", "t"}},
    {"cuFuncSetAttribute", {"p", "i:attr", "i:value"}},
    {"cuModuleGetFunction", {"p", "p", "K"}},
    {"cuModuleLoad", {"p", "M"}},
    {"cuModuleLoadData", {"p", "m"}},
    {"cuModuleLoadDataEx", {"p", "m"}},
    {"cuModuleLoadFatBinary", {"p", "m"}},
    {"cuLibraryLoadData", {"L", "m"}},
    {"cuLibraryLoadFromFile", {"L", "M"}},
    {"cuLibraryGetKernel", {"p", "u", "K"}},
    {"cuLibraryGetKernelCount", {"p", "u"}},
    {"cuLibraryGetModule", {"p", "u"}},
    {"cuLibraryGetGlobal", {"p", "p", "u"}},
    {"cuLibraryUnload", {"z"}},
    {"cudaLibraryLoadData", {"L", "m"}},
    {"cudaLibraryLoadFromFile", {"L", "M"}},
    {"cudaLibraryGetKernel", {"p", "u", "K"}},
    {"cudaLibraryGetKernelCount", {"p", "u"}},
    {"cudaLibraryGetGlobal", {"p", "p", "u"}},
    {"cudaLibraryUnload", {"z"}},
    {"cuLinkAddData", {"j", "T", "m", "n"}},
    {"cuLinkAddFile", {"j", "T", "M"}},
    {"cuLinkComplete", {"j"}},
    {"cuLinkDestroy", {"z"}},
};
enum { SIGNATURE_COUNT = sizeof signatures / sizeof *signatures, MOST_ARGUMENTS = 8 };
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3 };

typedef struct ArgumentText {
    const char *const *roles;
    uint64_t values[MOST_ARGUMENTS];
    size_t count;
    uint64_t size, rows, direction, flags;
} ArgumentText;

/* CUPTI's names are constants, so each is looked up once. */
static const ApiSignature *signature_of(const char *name) {
    static Tally known;
    Count *count = tally_find(&known, key_mix(0, (uintptr_t)name));
    for (uint32_t index = 0; count->times == 0 && index < SIGNATURE_COUNT; index++) {
        if (bytes_equal((Bytes){name, call_name_length(name)}, signatures[index].call)) {
            count->known = &signatures[index];
        }
    }
    count->times = 1;
    return count->known;
}

static ArgumentText read_arguments(const Watched *call) {
    const ApiSignature *signature = call->arguments ? signature_of(call->name) : NULL;
    ArgumentText read = {.roles = signature ? signature->arguments : NULL};
    for (size_t at = 0; signature && read.count < MOST_ARGUMENTS && read.roles[read.count]; read.count++) {
        char role = read.roles[read.count][0];
        size_t width = role == 'b' ? 1 : role == 'B' ? 2 : strchr("ikgT", role) ? 4 : 8;
        at = (at + width - 1) / width * width;
        uint64_t value = bytes_number((Bytes){call->arguments, at + width}, at, width);
        read.values[read.count] = role == 'i' ? (uint64_t)(int32_t)value : value;
        read.size = role == 'n' || role == 'N' ? value : read.size;
        read.rows = role == 'Q' ? value : read.rows;
        read.direction = role == 'k' ? value : read.direction;
        read.flags = role == 'g' ? value : read.flags;
        at += width;
    }
    return read;
}

/* How far the call reaches from a pointer. Rows that overlap are a fault of their own. */
static uint64_t reach_of(const ArgumentText *all, size_t index) {
    uint64_t pitch = index + 1 < all->count && all->roles[index + 1][0] == 'q' ? all->values[index + 1] : 0;
    return all->size && all->rows && pitch >= all->size ? (all->rows - 1) * pitch + all->size : all->size;
}

static void check_argument(const ArgumentText *all, size_t index) {
    char role = all->roles[index][0];
    uint64_t value = all->values[index];
    bool between_devices = all->direction == DEVICE_TO_DEVICE;
    if (role == 'w' || role == 'W') {
        call_accesses(GIVEN_DESTINATION, value, reach_of(all, index),
                      role == 'W' || between_devices || all->direction == HOST_TO_DEVICE);
    } else if (role == 'r' || role == 'R') {
        call_accesses(GIVEN_SOURCE, value, reach_of(all, index),
                      role == 'R' || between_devices || all->direction == DEVICE_TO_HOST);
    } else if (role == 'f') {
        call_frees(value);
    } else if (role == 's' || role == 'x') {
        call_uses_handle(HANDLE_STREAM, value);
    } else if (strchr("ectX", role)) {
        if (call_uses_handle(HANDLE_EVENT, value) && role == 't') {
            call_times_event(value);
        }
    } else if (role == 'F' || role == 'K') {
        call_kernel(role == 'K' ? (const char *)value : NULL, role == 'F' ? (const void *)value : NULL);
    } else if (role == 'y') {
        call_symbol((const void *)value);
    } else if (isdigit((unsigned char)role)) {
        call_structure((StructureKind)(role - '0'), (const void *)value);
    }
}

void arguments_before(const Watched *call) {
    ArgumentText arguments = call_depth() == 1 ? read_arguments(call) : (ArgumentText){0};
    for (size_t index = 0; index < arguments.count; index++) {
        const char *role = arguments.roles[index];
        if (role[1] == ':') {
            call_number(role + 2, (int64_t)arguments.values[index]);
        }
        check_argument(&arguments, index);
    }
}

static uint64_t returned_through(uint64_t pointer) {
    return bytes_number((Bytes){(const char *)pointer, pointer ? 8 : 0}, 0, 8);
}

static void note_allocation(uint64_t address, uint64_t size, bool host_writes) {
    if (address && size) {
        Allocation *allocation = ledger_add(recorder_allocations(), address, size);
        allocation->written = allocation->host_writes = host_writes;
        call_made(allocation);
    }
}

static void note_handle(HandleKind kind, uint64_t handle, uint64_t flags) {
    Allocation *entry = ledger_add(recorder_handles(kind), handle, 1);
    entry->owner = (void *)flags;
    call_made(entry);
}

static void note_release(Ledger *ledger, uint64_t address) {
    call_released(ledger_find(ledger, address));
    ledger_release(ledger, address);
}

static void note_success(const ArgumentText *all, size_t index) {
    char role = all->roles[index][0];
    uint64_t value = all->values[index];
    if (role == 'o' || role == 'h') {
        uint64_t pitch = all->roles[index + 1][0] == 'P' ? returned_through(all->values[index + 1]) : 1;
        note_allocation(returned_through(value), all->size * pitch, role == 'h');
    } else if (role == 'H') {
        note_allocation(value, all->size, true);
    } else if (role == 'f') {
        note_release(recorder_allocations(), value);
    } else if ((role == 'w' || role == 'W') && ledger_find(recorder_allocations(), value)) {
        ledger_find(recorder_allocations(), value)->written = true;
    } else if (role == 'S' || role == 'E') {
        note_handle(role == 'S' ? HANDLE_STREAM : HANDLE_EVENT, returned_through(value), all->flags);
    } else if (role == 'c' && ledger_find(recorder_handles(HANDLE_EVENT), value)) {
        ledger_find(recorder_handles(HANDLE_EVENT), value)->written = true;
    } else if (role == 'x' || role == 'X') {
        note_release(recorder_handles(role == 'x' ? HANDLE_STREAM : HANDLE_EVENT), value);
    } else if (role == 'z') {
        inputs_forget(value);
    }
}

/* 0 if the call has no such argument. */
static uint64_t value_of(const ArgumentText *all, char role) {
    for (size_t index = 0; index < all->count; index++) {
        if (all->roles[index][0] == role) {
            return all->values[index];
        }
    }
    return 0;
}

/* The image that a call was given, with a 0 byte after it; of one without a size, only if it is text. The
 * caller frees `data`. */
static JitInput image_of(const ArgumentText *all) {
    JitInput image = {.type = (int)value_of(all, 'T')};
    const char *path = (const char *)value_of(all, 'M'), *data = (const char *)value_of(all, 'm');
    if (path) {
        image.data = read_whole_file(path, &image.size);
    } else if (data && (all->size > 0 || strstr(data, ".version"))) {
        image.size = all->size > 0 ? all->size : strlen(data);
        image.data = calloc(1, image.size + 1);
        image.data = image.data ? memcpy(image.data, data, image.size) : NULL;
    }
    return image;
}

/* A library is compiled when it is first used, and a linker's inputs meet when it completes. */
static void keep_image(const ArgumentText *all) {
    uint64_t linker = value_of(all, 'j'), library = returned_through(value_of(all, 'L'));
    JitInput image = linker || library ? image_of(all) : (JitInput){0};
    if (image.data && (linker || strstr(image.data, ".version"))) {
        inputs_keep(linker ? linker : library, linker ? image.type : INPUT_OF_LIBRARY,
                    (Bytes){image.data, image.size});
    }
    free(image.data);
}

static void explain_refusal(const ArgumentText *all, int error) {
    uint64_t linker = value_of(all, 'j');
    bool has_image = value_of(all, 'm') || value_of(all, 'M');
    JitInput image = image_of(all);
    if (linker && (image.data || !has_image)) {
        link_failed(linker, has_image ? &image : NULL, error);
    } else if (!linker && (image.data || value_of(all, 'm'))) {
        load_failed(image.data ? image.data : (const char *)value_of(all, 'm'), error);
    } else if (!has_image && (error == ERROR_INVALID_PTX || error == ERROR_PTX_VERSION)) {
        library_failed(value_of(all, 'u'), error);
    }
    free(image.data);
}

/* Memory that is ordered in a stream may not exist yet. */
static void fill_allocation(const ArgumentText *all) {
    uint64_t address = returned_through(value_of(all, 'o') ? value_of(all, 'o') : value_of(all, 'h'));
    int byte = address && all->roles[all->count - 1][0] != 's' ? recorder_fill() : -1;
    const Allocation *allocation = byte >= 0 ? ledger_find(recorder_allocations(), address) : NULL;
    const RealDriver *driver = allocation ? real_driver() : NULL;
    if (driver &&
        driver->fill(address, (unsigned char)byte, allocation->size, (void *)STREAM_PER_THREAD) == 0) {
        driver->wait((void *)STREAM_PER_THREAD);
    }
}

void arguments_after(const Watched *call, int error) {
    ArgumentText arguments = read_arguments(call);
    for (size_t index = 0; error == 0 && index < arguments.count; index++) {
        note_success(&arguments, index);
    }
    if (call_depth() > 1) {
        return;
    }
    if (error == 0) {
        keep_image(&arguments);
        fill_allocation(&arguments);
    } else if (error >= ERROR_INVALID_IMAGE && error != ERROR_INVALID_CONTEXT) {
        explain_refusal(&arguments, error);
    }
}
