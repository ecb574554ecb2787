/* The driver API: what the probe asks, and the model does not answer. */
#include "oracles/injected/model/driver/entry.h"
#include "tests/emulated_gpu/driver/code.h"
#include "tests/emulated_gpu/driver/textures.h"

#define OF_KERNEL(function, status) \
    ANSWER(NEEDS_INIT, kernel_is_live((Kernel *)(function)) ? (status) : CUDA_ERROR_INVALID_HANDLE)

ENTRY_POINT(cuFuncGetName, const char **name, CUfunction function) {
    return OF_KERNEL(function, GIVE(name, ((Kernel *)function)->name));
}

ENTRY_POINT(cuFuncGetModule, CUmodule *module, CUfunction function) {
    return OF_KERNEL(function, GIVE(module, (CUmodule)((Kernel *)function)->module));
}

static Status describe_parameter(Kernel *kernel, size_t index, size_t *offset, size_t *size) {
    return index < kernel->parameter_count ? THEN(GIVE(offset, code_parameter_offset(kernel, index)),
                                                  GIVE(size, kernel->parameter_sizes[index]))
                                           : CUDA_ERROR_INVALID_VALUE;
}

ENTRY_POINT(cuFuncGetParamInfo, CUfunction function, size_t index, size_t *offset, size_t *size) {
    return OF_KERNEL(function, describe_parameter((Kernel *)function, index, offset, size));
}

ENTRY_POINT(cuKernelGetName, const char **name, CUkernel kernel) {
    return cuFuncGetName(name, (CUfunction)kernel);
}

ENTRY_POINT(cuKernelGetParamInfo, CUkernel kernel, size_t index, size_t *offset, size_t *size) {
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, size);
}

ENTRY_POINT(cuCtxGetId, CUcontext context, unsigned long long *number) {
    (void)context;
    return IN_CONTEXT(GIVE(number, 1));
}

ENTRY_POINT(cuTexObjectGetResourceDesc, CUDA_RESOURCE_DESC *resource, CUtexObject handle) {
    const TextureObject *texture = textures_find(handle);
    return IN_CONTEXT(texture ? GIVE(resource, texture->resource) : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cuTexObjectGetTextureDesc, CUDA_TEXTURE_DESC *sampling, CUtexObject handle) {
    const TextureObject *texture = textures_find(handle);
    return IN_CONTEXT(texture ? GIVE(sampling, texture->sampling) : CUDA_ERROR_INVALID_VALUE);
}
