/* The runtime API: calls that take the same arguments as one of the driver's, and do the same. */
#include "runtime.h"

/* Arguments that a function does not have are passed along unread. */
typedef Status DriverFunction(uint64_t, uint64_t, uint64_t, uint64_t);

/* Each is looked up once, under the GPU's lock. */
#define DRIVER(name)                                                       \
    __extension__({                                                        \
        static DriverFunction *found;                                      \
        if (!found) {                                                      \
            find_in_driver(#name, (void **)&found, runtime_release, NULL); \
        }                                                                  \
        found;                                                             \
    })

#define SAME_AS(name, in_driver)                                                          \
    ENTRY_POINT(name, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) { \
        return ANSWER(DRIVER(in_driver)(first, second, third, fourth));                   \
    }

SAME_AS(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool)
SAME_AS(cudaDeviceGetMemPool, cuDeviceGetMemPool)
SAME_AS(cudaDeviceSetMemPool, cuDeviceSetMemPool)
SAME_AS(cudaMemPoolCreate, cuMemPoolCreate)
SAME_AS(cudaMemPoolDestroy, cuMemPoolDestroy)
SAME_AS(cudaMemPoolSetAttribute, cuMemPoolSetAttribute)
SAME_AS(cudaMemPoolGetAttribute, cuMemPoolGetAttribute)
SAME_AS(cudaMemPoolTrimTo, cuMemPoolTrimTo)

SAME_AS(cudaStreamBeginCapture, cuStreamBeginCapture)
SAME_AS(cudaStreamEndCapture, cuStreamEndCapture)
SAME_AS(cudaStreamIsCapturing, cuStreamIsCapturing)
SAME_AS(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode)
SAME_AS(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags)
SAME_AS(cudaGraphLaunch, cuGraphLaunch)
SAME_AS(cudaGraphUpload, cuGraphUpload)
SAME_AS(cudaGraphDestroy, cuGraphDestroy)
SAME_AS(cudaGraphExecDestroy, cuGraphExecDestroy)

SAME_AS(cudaStreamCreateWithPriority, cuStreamCreateWithPriority)
SAME_AS(cudaStreamGetPriority, cuStreamGetPriority)
SAME_AS(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange)
SAME_AS(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId)
SAME_AS(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig)
SAME_AS(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig)

ENTRY_POINT(cudaMallocFromPoolAsync, uint64_t address, size_t size, uint64_t pool, uint64_t stream) {
    return ANSWER(WITH(size, DRIVER(cuMemAllocFromPoolAsync)(address, size, pool, stream)));
}

/* Before CUDA 12 the third argument was a place for a faulty node. */
ENTRY_POINT(cudaGraphInstantiate, uint64_t result, uint64_t graph, uint64_t flags) {
    return ANSWER(DRIVER(cuGraphInstantiateWithFlags)(result, graph, runtime_release < 12000 ? 0 : flags, 0));
}

/* The other results are given only during a capture. */
static Status capture_state(uint64_t stream, int *state) {
    Status status = DRIVER(cuStreamIsCapturing)(stream, (uintptr_t)state, 0, 0);
    return THEN(status, *state ? gpu()->gpu_unmodelled("the nodes of a capture") : 0);
}

#define CAPTURE_INFO(name)                           \
    ENTRY_POINT(name, uint64_t stream, int *state) { \
        return ANSWER(capture_state(stream, state)); \
    }

CAPTURE_INFO(cudaStreamGetCaptureInfo)
CAPTURE_INFO(cudaStreamGetCaptureInfo_v2)
CAPTURE_INFO(cudaStreamGetCaptureInfo_v3)
