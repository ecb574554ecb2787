/* The driver API: versions, errors, the device and its context. */
#include "entry.h"

#include <dlfcn.h>
#include <stdio.h>

/* These have several versions in use, of which cuda.h shows only one. */
#undef cuCtxCreate
#undef cuGetProcAddress
#undef cuDeviceGetUuid

#if CUDA_VERSION < 12000
typedef int CUdriverProcAddressQueryResult;
#endif

ENTRY_POINT(cuInit, unsigned flags) {
    return ANSWER(NEEDS_NOTHING, flags ? CUDA_ERROR_INVALID_VALUE : gpu_initialise());
}

ENTRY_POINT(cuDriverGetVersion, int *version) {
    return ANSWER(NEEDS_NOTHING, GIVE(version, CUDA_VERSION));
}

static CUresult describe(const char *call, CUresult error, bool by_name, const char **text) {
    gpu_enter(API_DRIVER, call);
    Status status = GIVE(text, gpu_describe(API_DRIVER, call, error, by_name));
    gpu_leave(0);
    return status == 0 && *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

ENTRY_POINT(cuGetErrorName, CUresult error, const char **text) {
    return describe(__func__, error, true, text);
}

ENTRY_POINT(cuGetErrorString, CUresult error, const char **text) {
    return describe(__func__, error, false, text);
}

ENTRY_POINT(cuGetExportTable, const void **table, const CUuuid *identity) {
    /* NVRTC and nvJitLink ask for this one whenever they find a driver, and compile the same without it. */
    static const char of_compilers[] = "\xda\x91\x51\xd3\x3a\xe6\xcc\x41\xa5\xc0\x4f\x26\xd5\x33\xe3\x28";
    (void)GIVE(table, NULL);
    if (identity && memcmp(identity->bytes, of_compilers, sizeof identity->bytes) == 0) {
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return ANSWER(NEEDS_NOTHING,
                  gpu_unmodelled("a prebuilt library or runtime, which needs the real driver's internals"));
}

/* The version of the function that a program built with that toolkit means. */
static void *find_entry_point(const char *name, int version) {
    const char *suffix = "_v2";
    if (strcmp(name, "cuCtxCreate") == 0) {
        suffix = version >= 12050 ? "_v4" : version >= 11040 ? "_v3" : "_v2";
    } else if (strcmp(name, "cuGetProcAddress") == 0 && version < 12000) {
        suffix = "";
    } else if (strcmp(name, "cuCtxGetDevice") == 0 || strcmp(name, "cuCtxSynchronize") == 0) {
        suffix = version >= 13000 ? "_v2" : "";
    }
    char versioned[128];
    snprintf(versioned, sizeof versioned, "%s%s", name, suffix);
    void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *found = dlsym(self, versioned);
    return found ? found : dlsym(self, name);
}

ENTRY_POINT(cuGetProcAddress_v2, const char *name, void **function, int version, cuuint64_t flags,
            CUdriverProcAddressQueryResult *result) {
    (void)flags;
    void *found = name ? find_entry_point(name, version) : NULL;
    (void)GIVE(result, found ? 0 : 1);
    return ANSWER(NEEDS_NOTHING, GIVE(function, found));
}

ENTRY_POINT(cuGetProcAddress, const char *name, void **function, int version, cuuint64_t flags) {
    return cuGetProcAddress_v2(name, function, version, flags, NULL);
}

ENTRY_POINT(cuDeviceGetCount, int *count) {
    return ANSWER(NEEDS_INIT, GIVE(count, 1));
}

ENTRY_POINT(cuDeviceGet, CUdevice *device, int ordinal) {
    return ANSWER(NEEDS_INIT, WITH(ordinal, THEN(gpu_check_device(ordinal), GIVE(device, 0))));
}

ENTRY_POINT(cuDeviceGetName, char *name, int size, CUdevice device) {
    return ON_DEVICE(device, name && size > 0 ? (snprintf(name, (size_t)size, "%s", gpu_name()), 0)
                                              : CUDA_ERROR_INVALID_VALUE);
}

/* As its attributes have it. */
ENTRY_POINT(cuDeviceGetPCIBusId, char *text, int size, CUdevice device) {
    static const char address[] = "0000:00:00.0";
    return ON_DEVICE(device, text && size >= (int)sizeof address ? (memcpy(text, address, sizeof address), 0)
                                                                 : gpu_unmodelled("there is no room for it"));
}

ENTRY_POINT(cuDeviceGetUuid_v2, CUuuid *uuid, CUdevice device) {
    return ON_DEVICE(device, GIVE(uuid, (CUuuid){"cured model"}));
}

ENTRY_POINT(cuDeviceGetUuid, CUuuid *uuid, CUdevice device) {
    return cuDeviceGetUuid_v2(uuid, device);
}

ENTRY_POINT(cuDeviceGetAttribute, int *value, CUdevice_attribute attribute, CUdevice device) {
    return ON_DEVICE(device, gpu_attribute(value, attribute));
}

ENTRY_POINT(cuDeviceComputeCapability, int *major, int *minor, CUdevice device) {
    return ON_DEVICE(device, THEN(gpu_attribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                  gpu_attribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));
}

ENTRY_POINT(cuDeviceTotalMem, size_t *bytes, CUdevice device) {
    return ON_DEVICE(device, memory_usage(NULL, bytes));
}

ENTRY_POINT(cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice device) {
    return ON_DEVICE(device, GIVE(context, gpu_context()));
}

ENTRY_POINT(cuDevicePrimaryCtxRelease, CUdevice device) {
    return ON_DEVICE(device, 0);
}

ENTRY_POINT(cuDevicePrimaryCtxReset, CUdevice device) {
    return ON_DEVICE(device, gpu_reset());
}

ENTRY_POINT(cuDevicePrimaryCtxSetFlags, CUdevice device, unsigned flags) {
    (void)flags;
    return ON_DEVICE(device, 0);
}

ENTRY_POINT(cuDevicePrimaryCtxGetState, CUdevice device, unsigned *flags, int *active) {
    return ON_DEVICE(device, THEN(GIVE(flags, 0), GIVE(active, *gpu_context_depth() > 0)));
}

static Status push_context(CUcontext context) {
    *gpu_context_depth() += context == gpu_context();
    return context == gpu_context() ? 0 : CUDA_ERROR_INVALID_CONTEXT;
}

static Status pop_context(void) {
    *gpu_context_depth() -= *gpu_context_depth() > 0;
    return 0;
}

ENTRY_POINT(cuCtxCreate_v2, CUcontext *context, unsigned flags, CUdevice device) {
    (void)flags;
    return ON_DEVICE(device, THEN(GIVE(context, gpu_context()), push_context(gpu_context())));
}

ENTRY_POINT(cuCtxCreate_v3, CUcontext *context, CUexecAffinityParam *affinities, int count, unsigned flags,
            CUdevice device) {
    (void)affinities;
    return count == 0 ? cuCtxCreate_v2(context, flags, device)
                      : ON_DEVICE(device, gpu_unmodelled("affinities"));
}

#if CUDA_VERSION >= 12050
ENTRY_POINT(cuCtxCreate_v4, CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
            CUdevice device) {
    return cuCtxCreate_v3(context, NULL, parameters ? parameters->numExecAffinityParams : 0, flags, device);
}
#endif

ENTRY_POINT(cuCtxDestroy, CUcontext context) {
    return ANSWER(NEEDS_INIT, context == gpu_context() ? pop_context() : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cuCtxPushCurrent, CUcontext context) {
    return ANSWER(NEEDS_INIT, push_context(context));
}

ENTRY_POINT(cuCtxPopCurrent, CUcontext *context) {
    (void)GIVE(context, gpu_context());
    return IN_CONTEXT(pop_context());
}

ENTRY_POINT(cuCtxSetCurrent, CUcontext context) {
    return ANSWER(NEEDS_INIT, THEN(pop_context(), context ? push_context(context) : 0));
}

ENTRY_POINT(cuCtxGetCurrent, CUcontext *context) {
    return ANSWER(NEEDS_INIT, GIVE(context, *gpu_context_depth() > 0 ? gpu_context() : NULL));
}

ENTRY_POINT(cuCtxGetDevice, CUdevice *device) {
    return IN_CONTEXT(GIVE(device, 0));
}

ENTRY_POINT(cuCtxGetDevice_v2, CUdevice *device, CUcontext context) {
    return ANSWER(context ? NEEDS_INIT : NEEDS_CONTEXT, GIVE(device, 0));
}

ENTRY_POINT(cuCtxSynchronize, void) {
    return IN_CONTEXT(handle_wait(HANDLE_STREAM, NULL));
}

ENTRY_POINT(cuCtxSynchronize_v2, CUcontext context) {
    return ANSWER(context ? NEEDS_INIT : NEEDS_CONTEXT, handle_wait(HANDLE_STREAM, NULL));
}

ENTRY_POINT(cuCtxGetLimit, size_t *value, CUlimit limit) {
    return IN_CONTEXT(gpu_get_limit(value, limit));
}

ENTRY_POINT(cuCtxSetLimit, CUlimit limit, size_t value) {
    return IN_CONTEXT(gpu_set_limit(limit, value));
}

ENTRY_POINT(cuCtxGetStreamPriorityRange, int *least, int *greatest) {
    (void)GIVE(least, 0);
    (void)GIVE(greatest, GREATEST_PRIORITY);
    return IN_CONTEXT(0);
}

static CUfunc_cache cache_preference;

ENTRY_POINT(cuCtxSetCacheConfig, CUfunc_cache preference) {
    return IN_CONTEXT((cache_preference = preference, 0));
}

ENTRY_POINT(cuCtxGetCacheConfig, CUfunc_cache *preference) {
    return IN_CONTEXT(GIVE(preference, cache_preference));
}

ENTRY_POINT(cuProfilerStart, void) {
    return IN_CONTEXT(0);
}

ENTRY_POINT(cuProfilerStop, void) {
    return IN_CONTEXT(0);
}
