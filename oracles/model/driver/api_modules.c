/* The driver API: modules, libraries, linking and launches. A library is a module, and a CUkernel a
 * CUfunction. */
#include "../../probe/files.h"
#include "entry.h"

#include <stdlib.h>

typedef enum Loading { AT_ONCE, LAZILY } Loading;

/* A library's image is refused only when something in it is asked for. */
static Status load(void *result, const void *image, const JitOptions *jit, Loading loading) {
    Module *module = module_new();
    Status status = result ? module_add(module, image, false, jit) : CUDA_ERROR_INVALID_VALUE;
    bool bad_ptx = status == CUDA_ERROR_INVALID_PTX || status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (loading == LAZILY && (bad_ptx || status == CUDA_ERROR_NO_BINARY_FOR_GPU)) {
        module->refusal = status;
        module->refused_text = strstr(image, ".version") ? gpu_copy_text(bytes_of(image)) : NULL;
        status = 0;
    }
    if (status == 0) {
        memcpy(result, (void *)&module, sizeof(Module *));
    } else {
        module_delete(module);
    }
    return status;
}

static Status load_file(void *result, const char *path, const JitOptions *jit, Loading loading) {
    size_t size = 0;
    char *image = path ? read_whole_file(path, &size) : NULL;
    Status status = image  ? load(result, image, jit, loading)
                    : path ? CUDA_ERROR_FILE_NOT_FOUND
                           : CUDA_ERROR_INVALID_VALUE;
    free(image);
    return status;
}

static Status unload(Module *module) {
    if (!module_is_live(module)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    module_delete(module);
    return 0;
}

ENTRY_POINT(cuModuleLoad, CUmodule *module, const char *path) {
    return IN_CONTEXT(load_file((void *)module, path, NULL, AT_ONCE));
}

ENTRY_POINT(cuModuleLoadData, CUmodule *module, const void *image) {
    return IN_CONTEXT(load((void *)module, image, NULL, AT_ONCE));
}

ENTRY_POINT(cuModuleLoadFatBinary, CUmodule *module, const void *image) {
    return IN_CONTEXT(load((void *)module, image, NULL, AT_ONCE));
}

ENTRY_POINT(cuModuleLoadDataEx, CUmodule *module, const void *image, unsigned count, CUjit_option *options,
            void **values) {
    JitOptions jit = {count, options, values};
    return IN_CONTEXT(load((void *)module, image, &jit, AT_ONCE));
}

ENTRY_POINT(cuModuleUnload, CUmodule module) {
    return ANSWER(NEEDS_INIT, unload((Module *)module));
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
    return ANSWER(NEEDS_INIT, load((void *)library, image, &jit, LAZILY));
}

ENTRY_POINT(cuLibraryLoadFromFile, CUlibrary *library, const char *path, CUjit_option *options, void **values,
            unsigned count, CUlibraryOption *library_options, void **library_values, unsigned library_count) {
    (void)library_options, (void)library_values, (void)library_count;
    JitOptions jit = {count, options, values};
    return ANSWER(NEEDS_INIT, load_file((void *)library, path, &jit, LAZILY));
}

ENTRY_POINT(cuLibraryUnload, CUlibrary library) {
    return ANSWER(NEEDS_INIT, unload((Module *)library));
}

ENTRY_POINT(cuLibraryGetKernel, CUkernel *kernel, CUlibrary library, const char *name) {
    return ANSWER(NEEDS_INIT, module_kernel((Kernel **)kernel, (Module *)library, name));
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
#endif

/* Linking is modelled for one input, which is its own result. Every input is checked as it is added. */
struct CUlinkState_st {
    JitOptions jit;
    char *input;
    size_t size;
    unsigned inputs;
};

static Status link_create(CUlinkState *state, JitOptions jit) {
    if (!state) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *state = gpu_new(sizeof **state);
    (*state)->jit = jit;
    return 0;
}

static Status link_add(CUlinkState state, CUjitInputType type, Bytes input) {
    if (!state || !input.data) {
        return state ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_HANDLE;
    }
    if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_CUBIN && type != CU_JIT_INPUT_FATBINARY) {
        return gpu_unmodelled("linking objects and libraries");
    }
    free(state->input);
    state->input = gpu_copy_text(input);
    state->size = input.size;
    state->inputs++;
    Module *module = module_new();
    Status status = module_add(module, state->input, true, &state->jit);
    module_delete(module);
    return status;
}

static Status link_complete(CUlinkState state, void **image, size_t *size) {
    if (!state) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (state->inputs != 1 || strstr(state->input, ".extern .func")) {
        return gpu_unmodelled("linking several inputs");
    }
    (void)GIVE(size, state->size);
    return GIVE(image, state->input);
}

ENTRY_POINT(cuLinkCreate, unsigned count, CUjit_option *options, void **values, CUlinkState *state) {
    return IN_CONTEXT(link_create(state, (JitOptions){count, options, values}));
}

ENTRY_POINT(cuLinkAddData, CUlinkState state, CUjitInputType type, void *data, size_t size, const char *name,
            unsigned count, CUjit_option *options, void **values) {
    (void)name, (void)count, (void)options, (void)values;
    return IN_CONTEXT(link_add(state, type, (Bytes){data, size}));
}

ENTRY_POINT(cuLinkAddFile, CUlinkState state, CUjitInputType type, const char *path, unsigned count,
            CUjit_option *options, void **values) {
    (void)count, (void)options, (void)values;
    size_t size = 0;
    char *input = path ? read_whole_file(path, &size) : NULL;
    CUresult result =
        IN_CONTEXT(input ? link_add(state, type, (Bytes){input, size}) : CUDA_ERROR_FILE_NOT_FOUND);
    free(input);
    return result;
}

ENTRY_POINT(cuLinkComplete, CUlinkState state, void **image, size_t *size) {
    return IN_CONTEXT(link_complete(state, image, size));
}

ENTRY_POINT(cuLinkDestroy, CUlinkState state) {
    return ANSWER(NEEDS_INIT, state ? (free(state->input), free(state), 0) : CUDA_ERROR_INVALID_HANDLE);
}

ENTRY_POINT(cuFuncGetAttribute, int *value, CUfunction_attribute attribute, CUfunction function) {
    return ANSWER(NEEDS_INIT, kernel_attribute(value, (Kernel *)function, attribute));
}

ENTRY_POINT(cuFuncSetAttribute, CUfunction function, CUfunction_attribute attribute, int value) {
    return ANSWER(NEEDS_INIT, WITH(value, kernel_set_attribute((Kernel *)function, attribute, value)));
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
        {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared}, stream, arguments, false};
    return IN_CONTEXT(kernel_launch((Kernel *)function, &request));
}

ENTRY_POINT(cuLaunchCooperativeKernel, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, CUstream stream,
            void **arguments) {
    LaunchRequest request = {
        {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared}, stream, arguments, true};
    return IN_CONTEXT(kernel_launch((Kernel *)function, &request));
}

#if CUDA_VERSION >= 12000
ENTRY_POINT(cuLaunchKernelEx, const CUlaunchConfig *launch, CUfunction function, void **arguments,
            void **extra) {
    if (!launch || launch->numAttrs > 0) {
        return IN_CONTEXT(launch ? gpu_unmodelled("launch attributes") : CUDA_ERROR_INVALID_VALUE);
    }
    return cuLaunchKernel(function, launch->gridDimX, launch->gridDimY, launch->gridDimZ, launch->blockDimX,
                          launch->blockDimY, launch->blockDimZ, launch->sharedMemBytes, launch->hStream,
                          arguments, extra);
}
#endif

/* For the generated weak definitions. */
int driver_unmodelled(const char *name);
int driver_unmodelled(const char *name) {
    gpu_enter(API_DRIVER, name);
    return gpu_leave(gpu_unmodelled(NULL));
}
