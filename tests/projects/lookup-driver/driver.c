/* A driver for the replay worker, whose memory is the host's and whose only kernel is lookup(). */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* the worker looks them up by name */

typedef struct Lookup {
    const int64_t *indices;
    int32_t count, padding;
    const int32_t *const *mask;
    int64_t bound;
    float *out;
} Lookup;

static uint64_t last_freed;
static int fault;

static int lookup(const Lookup *lookup) {
    for (int index = 0; index < lookup->count; index++) {
        if (lookup->indices[index] < 0) {
            memcpy(lookup->out + 3, &(uint32_t){0x7fffffff}, sizeof(float)); /* a GPU's NaN */
        }
        if ((*lookup->mask)[index] && lookup->indices[index] >= lookup->bound) {
            return 700;
        }
    }
    return lookup->count && (uintptr_t)lookup->out == last_freed ? 700 : 0;
}

#define SUCCEEDS(name) \
    int name(void) {   \
        return 0;      \
    }
SUCCEEDS(cuInit)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleGetFunction)

int cuMemAlloc_v2(void **address, size_t size) {
    *address = size < 1 << 30 ? malloc(size) : NULL;
    return *address ? 0 : 2;
}

int cuMemFree_v2(uint64_t address) {
    last_freed = address ? address : last_freed;
    return 0;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) {
    return !memcpy(to, from, size);
}

int cuMemcpyDtoD_v2(void *to, const void *from, size_t size) {
    return !memcpy(to, from, size);
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) {
    return !memcpy(to, from, size);
}

int cuMemsetD8_v2(void *to, unsigned char byte, size_t size) {
    return !memset(to, byte, size);
}

int cuLaunchKernelEx(const void *configuration, void *function, void **arguments) {
    (void)configuration, (void)function;
    fault = lookup(arguments[0]);
    return 0;
}

int cuCtxSynchronize(void) {
    return fault;
}
