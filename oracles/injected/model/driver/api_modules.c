/* The driver API: modules, libraries and launches. A library is a module, and a CUkernel a
 * CUfunction. */
#include "entry.h"

ENTRY_POINT(cuModuleLoad, CUmodule *module, const char *path) {
    return IN_CONTEXT(module_load_file((void *)module, path, NULL, AT_ONCE));
}

ENTRY_POINT(cuModuleLoadData, CUmodule *module, const void *image) {
    return IN_CONTEXT(module_load((void *)module, image, NULL, AT_ONCE));
}

ENTRY_POINT(cuModuleLoadFatBinary, CUmodule *module, const void *image) {
    return IN_CONTEXT(module_load((void *)module, image, NULL, AT_ONCE));
}

ENTRY_POINT(cuModuleLoadDataEx, CUmodule *module, const void *image, unsigned count, CUjit_option *options,
            void **values) {
    JitOptions jit = {count, options, values};
    return IN_CONTEXT(module_load((void *)module, image, &jit, AT_ONCE));
}

ENTRY_POINT(cuModuleUnload, CUmodule module) {
    return ANSWER(NEEDS_INIT, module_unload((Module *)module));
}

ENTRY_POINT(cuModuleGetFunction, CUfunction *function, CUmodule module, const char *name) {
    return ANSWER(NEEDS_INIT, module_kernel((Kernel **)function, (Module *)module, name));
}

ENTRY_POINT(cuModuleGetGlobal, CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
    return ANSWER(NEEDS_INIT, module_variable(address, size, (Module *)module, name));
}

#if CUDA_VERSION >= 12000
ENTRY_POINT(cuLibraryLoadData, CUlibrary *library, const void *image, CUjit_option *options, void **values,
            unsigned count, CUlibraryOption *library_options, void **library_values, unsigned library_count) {
    (void)library_options, (void)library_values, (void)library_count;
    JitOptions jit = {count, options, values};
    return ANSWER(NEEDS_INIT, module_load((void *)library, image, &jit, LAZILY));
}

ENTRY_POINT(cuLibraryLoadFromFile, CUlibrary *library, const char *path, CUjit_option *options, void **values,
            unsigned count, CUlibraryOption *library_options, void **library_values, unsigned library_count) {
    (void)library_options, (void)library_values, (void)library_count;
    JitOptions jit = {count, options, values};
    return ANSWER(NEEDS_INIT, module_load_file((void *)library, path, &jit, LAZILY));
}

ENTRY_POINT(cuLibraryUnload, CUlibrary library) {
    return ANSWER(NEEDS_INIT, module_unload((Module *)library));
}

ENTRY_POINT(cuLibraryGetKernel, CUkernel *kernel, CUlibrary library, const char *name) {
    return ANSWER(NEEDS_INIT, module_kernel((Kernel **)kernel, (Module *)library, name));
}

ENTRY_POINT(cuLibraryGetKernelCount, unsigned *count, CUlibrary library) {
    return ANSWER(NEEDS_INIT, module_count_kernels(count, (Module *)library));
}

ENTRY_POINT(cuLibraryGetModule, CUmodule *module, CUlibrary library) {
    return IN_CONTEXT(THEN(module_check((Module *)library), GIVE(module, (CUmodule)library)));
}

ENTRY_POINT(cuLibraryGetGlobal, CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
    return IN_CONTEXT(module_variable(address, size, (Module *)library, name));
}

ENTRY_POINT(cuKernelGetFunction, CUfunction *function, CUkernel kernel) {
    return IN_CONTEXT(GIVE(function, (CUfunction)kernel));
}

ENTRY_POINT(cuKernelGetAttribute, int *value, CUfunction_attribute attribute, CUkernel kernel,
            CUdevice device) {
    return ON_DEVICE(device, kernel_attribute(value, (Kernel *)kernel, attribute));
}

ENTRY_POINT(cuKernelSetAttribute, CUfunction_attribute attribute, int value, CUkernel kernel,
            CUdevice device) {
    return ON_DEVICE(device, kernel_set_attribute((Kernel *)kernel, attribute, value));
}
#endif

ENTRY_POINT(cuFuncGetAttribute, int *value, CUfunction_attribute attribute, CUfunction function) {
    return ANSWER(NEEDS_INIT, kernel_attribute(value, (Kernel *)function, attribute));
}

ENTRY_POINT(cuFuncSetAttribute, CUfunction function, CUfunction_attribute attr, int value) {
    return ANSWER(NEEDS_INIT, WITH(attr, WITH(value, kernel_set_attribute((Kernel *)function, attr, value))));
}

ENTRY_POINT(cuFuncSetCacheConfig, CUfunction function, CUfunc_cache configuration) {
    (void)configuration;
    return ANSWER(NEEDS_INIT, kernel_is_live((Kernel *)function) ? 0 : CUDA_ERROR_INVALID_HANDLE);
}

ENTRY_POINT(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, CUfunction function, int threads,
            size_t shared) {
    return IN_CONTEXT(kernel_occupancy(blocks, (Kernel *)function, threads, shared));
}

ENTRY_POINT(cuLaunchKernel, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, CUstream stream,
            void **arguments, void **extra) {
    (void)extra;
    LaunchRequest request = {
        {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared}, stream, arguments, false, NULL, 0};
    return IN_CONTEXT(kernel_launch((Kernel *)function, &request));
}

ENTRY_POINT(cuLaunchCooperativeKernel, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, CUstream stream,
            void **arguments) {
    LaunchRequest request = {
        {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared}, stream, arguments, true, NULL, 0};
    return IN_CONTEXT(kernel_launch((Kernel *)function, &request));
}

#if CUDA_VERSION >= 12000
ENTRY_POINT(cuLaunchKernelEx, const CUlaunchConfig *launch, CUfunction function, void **arguments,
            void **extra) {
    (void)extra;
    if (!launch) {
        return IN_CONTEXT(CUDA_ERROR_INVALID_VALUE);
    }
    LaunchRequest request = {.geometry = {{launch->gridDimX, launch->gridDimY, launch->gridDimZ},
                                          {launch->blockDimX, launch->blockDimY, launch->blockDimZ},
                                          launch->sharedMemBytes},
                             .stream = launch->hStream,
                             .arguments = arguments,
                             .attributes = (const LaunchAttribute *)launch->attrs,
                             .attribute_count = launch->numAttrs};
    return IN_CONTEXT(kernel_launch((Kernel *)function, &request));
}
#endif

/* For the generated weak definitions. */
int driver_unmodelled(const char *name);
int driver_unmodelled(const char *name) {
    gpu_enter(API_DRIVER, name);
    return gpu_leave(gpu_unmodelled(NULL));
}
