// Does what the environment variable CASE names, and prints the name of the error that it ends with.
// A case is words separated by spaces: what to do, and its numbers.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE_UNIT(name)     \
    namespace name {           \
    cudaError_t use(char how); \
    }
DECLARE_UNIT(old_ptx)
DECLARE_UNIT(other_cubin)
DECLARE_UNIT(other_rdc)

__constant__ int table[4] = {1, 2, 3, 4};

__global__ void empty() {
}
__global__ void __launch_bounds__(128) bounded() {
}
__global__ void __cluster_dims__(2, 1, 1) paired() {
}
__global__ void store(int *target, int value) {
    *target = value;
}
__global__ void tiled(int *target) {
    __shared__ volatile int tile[256];
    tile[threadIdx.x] = 1;
    *target = tile[0];
}
__global__ void hungry(volatile float *data) {
    float kept[170];
#pragma unroll
    for (int index = 0; index < 170; index++) {
        kept[index] = data[index];
    }
#pragma unroll
    for (int index = 0; index < 170; index++) {
        data[index] = kept[169 - index];
    }
}

static char what[64], word[256];
static long long n[7];
static int host[64];

static bool is(const char *name) {
    return strcmp(what, name) == 0;
}

static int *allocate(size_t bytes) {
    int *pointer = nullptr;
    cudaMalloc(&pointer, bytes);
    return pointer;
}

static cudaError_t launch() {
    if (is("launch")) {
        empty<<<dim3(n[0], n[1], n[2]), dim3(n[3], n[4], n[5]), n[6]>>>();
    } else if (is("launch-opted-in")) {
        cudaFuncSetAttribute(empty, cudaFuncAttributeMaxDynamicSharedMemorySize, n[0]);
        empty<<<1, 1, n[1]>>>();
    } else if (is("launch-bounded")) {
        bounded<<<1, n[0]>>>();
    } else if (is("launch-tiled")) {
        tiled<<<1, 1, n[0]>>>(allocate(4));
    } else if (is("launch-hungry")) {
        hungry<<<1, n[0]>>>((float *)allocate(1024));
    } else if (is("launch-host-function")) {
        cudaLaunchKernel((void *)allocate, 1, 1, nullptr, 0, 0);
    } else if (is("launch-null")) {
        cudaLaunchKernel((void *)nullptr, 1, 1, nullptr, 0, 0);
    } else if (is("launch-cooperative")) {
        cudaLaunchCooperativeKernel((void *)empty, n[0], 1024, nullptr, 0, 0);
    } else if (is("launch-paired")) {
        paired<<<n[0], n[1]>>>();
    } else if (is("launch-cluster")) {
        cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
        cluster.val.clusterDim = {(unsigned)n[0], 1, 1};
        cudaLaunchConfig_t configuration = {16, (unsigned)n[1], 0, 0, &cluster, 1};
        cudaFuncSetAttribute(empty, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
        cudaLaunchKernelEx(&configuration, empty);
    } else if (is("launch-pointers")) {
        int *fresh = allocate(4), *set = allocate(4);
        cudaMemset(set, 0, 4);
        store<<<1, 1>>>(fresh, 1);
        store<<<1, 1>>>(set, 1);
        store<<<1, 1>>>(fresh, 1);
    } else if (is("launch-repeatedly")) {
        for (long long count = 0; count < n[0]; count++) {
            empty<<<1, 1>>>();
            cudaSetDevice(n[1]);
        }
    }
    return cudaGetLastError();
}

static cudaError_t memory() {
    void *pointer = nullptr;
    if (is("memory-allocate")) {
        return cudaMalloc(&pointer, n[0]);
    }
    int *device = allocate(16);
    if (is("memory-free-twice")) {
        cudaFree(device);
        return cudaFree(device);
    }
    if (is("memory-round-trip")) {
        int sent[4] = {0, 0, 7, 0};
        cudaMemcpy(device, sent, 16, cudaMemcpyHostToDevice);
        cudaMemcpy(host, device + 2, 4, cudaMemcpyDeviceToHost);
        cudaMemcpyFromSymbol(host + 1, table, 4, 8);
        printf("%d %d ", host[0], host[1]);
        return cudaGetLastError();
    }
    if (is("memory-fresh")) {
        cudaMemcpy(host, device + 3, 4, cudaMemcpyDeviceToHost);
        printf("%x ", host[0]);
        return cudaGetLastError();
    }
    if (is("memory-touch")) {
        *(volatile int *)device = 1;
    }
    return is("memory-free-inside")  ? cudaFree(device + 1)
           : is("memory-free-host")  ? cudaFree(host)
           : is("memory-copy")       ? cudaMemcpy(device, host, n[0], cudaMemcpyHostToDevice)
           : is("memory-copy-null")  ? cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice)
           : is("memory-copy-back")  ? cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost)
           : is("memory-copy-hosts") ? cudaMemcpy(host + 8, host, 4, (cudaMemcpyKind)n[0])
           : is("memory-set")        ? cudaMemset(device, 0, n[0])
           : is("memory-symbol")     ? cudaMemcpyToSymbol(table, host, n[0])
                                     : cudaMemcpyToSymbol(host, host, 4);
}

static cudaError_t driver_texture(char *start) {
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_PITCH2D};
    resource.res.pitch2D = {(CUdeviceptr)start, CU_AD_FORMAT_FLOAT, 1, 20, 15, (size_t)n[1]};
    CUDA_TEXTURE_DESC sampling = {};
    CUtexObject object;
    CUresult result = cuTexObjectCreate(&object, &resource, &sampling, nullptr);
    return (cudaError_t)(result ? result : cuTexObjectDestroy(object));
}

static cudaError_t texture() {
    char *start = (char *)allocate(4096) + n[0];
    if (is("texture-driver")) {
        return driver_texture(start);
    }
    cudaResourceDesc resource = {is("texture-linear") ? cudaResourceTypeLinear : cudaResourceTypePitch2D};
    cudaTextureDesc sampling = {};
    if (is("texture-linear")) {
        resource.res.linear = {start, cudaCreateChannelDesc<uchar4>(), (size_t)n[1]};
        sampling.readMode = cudaReadModeNormalizedFloat;
    } else {
        resource.res.pitch2D = {start, cudaCreateChannelDesc<float>(), 20, 15, (size_t)n[1]};
        sampling.filterMode = cudaFilterModeLinear;
    }
    cudaTextureObject_t object;
    cudaError_t error = cudaCreateTextureObject(&object, &resource, &sampling, nullptr);
    return error ? error : cudaDestroyTextureObject(object);
}

static cudaError_t device() {
    cudaEvent_t event = nullptr;
    float milliseconds;
    if (is("device-stream-null")) {
        return cudaStreamDestroy(nullptr);
    }
    if (is("device-event-null")) {
        return cudaEventRecord(event);
    }
    if (is("device-event-unrecorded")) {
        cudaEventCreate(&event);
        return cudaEventElapsedTime(&milliseconds, event, event);
    }
    if (is("device-properties")) {
        cudaDeviceProp p;
        cudaGetDeviceProperties(&p, 0);
        printf("%d.%d %d %d %zu %zu %zu %d %d %zu ", p.major, p.minor, p.maxThreadsDim[2], p.maxGridSize[1],
               p.sharedMemPerBlock, p.sharedMemPerBlockOptin, p.sharedMemPerMultiprocessor,
               p.maxThreadsPerMultiProcessor, p.maxBlocksPerMultiProcessor, p.reservedSharedMemPerBlock);
        return cudaGetLastError();
    }
    if (is("device-kernel")) {
        cudaFuncAttributes a;
        int blocks = 0;
        cudaFuncGetAttributes(&a, tiled);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 64, 20000);
        printf("%zu %d %d %d %d %d ", a.sharedSizeBytes, a.maxDynamicSharedSizeBytes, a.maxThreadsPerBlock,
               a.ptxVersion, a.binaryVersion, blocks);
        return cudaGetLastError();
    }
    return cudaSetDevice(n[0]);
}

static cudaError_t pool() {
    cudaMemPool_t usual, own, current;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
    properties.location.type = cudaMemLocationTypeDevice;
    unsigned long long threshold = 1 << 20, before = 1, after = 0;
    int reuses = 0;
    void *pointer = nullptr;
    cudaDeviceGetDefaultMemPool(&usual, 0);
    cudaMemPoolGetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &before);
    cudaMemPoolSetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &threshold);
    cudaMemPoolGetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &after);
    cudaMemPoolCreate(&own, &properties);
    cudaMemPoolGetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &reuses);
    cudaDeviceSetMemPool(0, own);
    cudaMallocFromPoolAsync(&pointer, 16, own, 0);
    cudaMemsetAsync(pointer, 0, 16);
    cudaFreeAsync(pointer, 0);
    cudaMemPoolTrimTo(own, 0);
    cudaMemPoolDestroy(own);
    cudaDeviceGetMemPool(&current, 0);
    printf("%llu %llu %d %d ", before, after, reuses, current == usual);
    return cudaGetLastError();
}

// A captured memset is not done until the graph is launched.
static cudaError_t graph() {
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t executable;
    cudaStreamCaptureStatus during, afterwards;
    int *device = allocate(4), *pinned;
    cudaMallocHost(&pinned, 4);
    *pinned = 7;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaStreamIsCapturing(stream, &during);
    cudaMemsetAsync(device, 0, 4, stream);
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, stream);
    empty<<<1, n[0], 0, stream>>>();
    if (cudaError_t error = cudaGetLastError()) {
        return error;
    }
    cudaStreamEndCapture(stream, &captured);
    cudaStreamGetCaptureInfo(stream, &afterwards);
    printf("%d %d %d ", during, afterwards, *pinned);
    cudaGraphInstantiate(&executable, captured, 0);
    cudaGraphDestroy(captured);
    cudaGraphUpload(executable, stream);
    cudaGraphLaunch(executable, stream);
    cudaStreamSynchronize(stream);
    cudaGraphExecDestroy(executable);
    return cudaGetLastError();
}

static cudaError_t queries() {
    cudaStream_t stream;
    cudaFuncCache cache;
    CUdeviceptr start = 0, reachable = 0;
    alignas(64) CUtensorMap map;
    size_t size = 0;
    unsigned flags = 0, type = 0;
    int least, greatest, priority, *device = allocate(1024);
    char bus[32];
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100);
    cudaStreamGetPriority(stream, &priority);
    cudaStreamGetFlags(stream, &flags);
    cudaDeviceSetCacheConfig(cudaFuncCachePreferShared);
    cudaDeviceGetCacheConfig(&cache);
    cudaDeviceGetPCIBusId(bus, sizeof bus, 0);
    cudaMemcpyPeer(device, 0, device + 8, 0, 16);
    cuMemGetAddressRange(&start, &size, (CUdeviceptr)(device + 1));
    cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, start);
    cuPointerGetAttribute(&reachable, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, start);
    const cuuint64_t extents[] = {16, 16}, strides[] = {64};
    const cuuint32_t box[] = {(cuuint32_t)n[0], 8}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, device, extents, strides, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_32B,
                           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    printf("%d %u %d %zu %zu %u %d ", priority == greatest, flags, cache, strlen(bus), size, type,
           reachable == (CUdeviceptr)device);
    return cudaGetLastError();
}

static cudaError_t unit() {
    char how = word[0];
    cudaError_t error = is("unit-ptx")     ? old_ptx::use(how)
                        : is("unit-cubin") ? other_cubin::use(how)
                                           : other_rdc::use(how);
    // None of these errors is sticky.
    return allocate(4) && cudaDeviceSynchronize() == cudaSuccess ? error : cudaErrorUnknown;
}

#if CUDART_VERSION >= 12080
static cudaError_t use_library() {
    cudaLibrary_t library;
    cudaKernel_t kernel;
    cudaError_t error = cudaLibraryLoadFromFile(&library, word, 0, 0, 0, 0, 0, 0);
    error = error ? error : cudaLibraryGetKernel(&kernel, library, "entry");
    return error ? error : cudaLaunchKernel((void *)kernel, 1, is("library-wide") ? 1025 : 1, nullptr, 0, 0);
}
#else
static cudaError_t use_library() {
    return cudaErrorNotSupported;
}
#endif

// Links the file with the one that defines a function.
static CUresult link(CUmodule *module) {
    CUlinkState linker;
    void *cubin;
    size_t size;
    CUresult result = cuLinkCreate(0, 0, 0, &linker);
    result = result ? result : cuLinkAddFile(linker, CU_JIT_INPUT_PTX, word, 0, 0, 0);
    result = result ? result : cuLinkAddFile(linker, CU_JIT_INPUT_PTX, "callee.ptx", 0, 0, 0);
    result = result ? result : cuLinkComplete(linker, &cubin, &size);
    return result ? result : cuModuleLoadData(module, cubin);
}

static const char *load() {
    static char image[1 << 16];
    FILE *file = fopen(word, "rb");
    if (!file || fread(image, 1, sizeof image - 1, file) == 0) {
        return "unreadable";
    }
    CUcontext context;
    CUmodule module;
    CUfunction function;
    cuInit(0);
    if (!is("load-without-context")) {
        cuDevicePrimaryCtxRetain(&context, 0);
        cuCtxSetCurrent(context);
    }
    CUlibrary library;
    CUresult result = is("load-library")  ? cuLibraryLoadData(&library, image, 0, 0, 0, 0, 0, 0)
                      : is("load-linked") ? link(&module)
                                          : cuModuleLoadData(&module, image);
    if (result == CUDA_SUCCESS && is("load-library")) {
        result = cuLibraryGetModule(&module, library);
    }
    if (result == CUDA_SUCCESS) {
        result = cuModuleGetFunction(&function, module, is("load-missing") ? "missing" : "entry");
    }
    if (result == CUDA_SUCCESS) {
        result = cuLaunchKernel(function, 1, 1, 1, is("load-wide") ? 1025 : 1, 1, 1, 0, 0, nullptr, nullptr);
    }
    const char *name = "unknown";
    cuGetErrorName(result, &name);
    return name;
}

// The other units are linked later, so they have not registered when this runs.
static struct Early {
    cudaError_t error = cudaSuccess;
    Early() {
        const char *words = getenv("CASE");
        sscanf(words, "%63s %255s", what, word);
        sscanf(words, "%*s %lld %lld %lld %lld %lld %lld %lld", n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6);
        if (is("early") || is("early-and-later")) {
            error = old_ptx::use(word[0]);
        } else if (is("early-allocate")) {
            allocate(4);
        }
    }
} early;

int main() {
    if (strncmp(what, "load", 4) == 0) {
        return puts(load()) < 0;
    }
    cudaError_t error = is("early")                        ? early.error
                        : strncmp(what, "early", 5) == 0   ? old_ptx::use('l')
                        : strncmp(what, "launch", 6) == 0  ? launch()
                        : strncmp(what, "memory", 6) == 0  ? memory()
                        : strncmp(what, "device", 6) == 0  ? device()
                        : strncmp(what, "library", 7) == 0 ? use_library()
                        : strncmp(what, "texture", 7) == 0 ? texture()
                        : is("pool")                       ? pool()
                        : is("graph")                      ? graph()
                        : is("queries")                    ? queries()
                                                           : unit();
    return puts(cudaGetErrorName(error)) < 0;
}
