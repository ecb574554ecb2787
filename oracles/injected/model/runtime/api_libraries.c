/* The runtime API: libraries of device code, which are the driver's. */
#include "runtime.h"

ENTRY_POINT(cudaLibraryLoadData, void **library, const void *image, const CUjit_option *options,
            void **values, unsigned count) {
    JitOptions jit = {count, options, values};
    return ANSWER(gpu()->module_load((void *)library, image, &jit, LAZILY));
}

ENTRY_POINT(cudaLibraryLoadFromFile, void **library, const char *path, const CUjit_option *options,
            void **values, unsigned count) {
    JitOptions jit = {count, options, values};
    return ANSWER(gpu()->module_load_file((void *)library, path, &jit, LAZILY));
}

ENTRY_POINT(cudaLibraryUnload, Module *library) {
    return ANSWER(gpu()->module_unload(library));
}

ENTRY_POINT(cudaLibraryGetKernel, Kernel **kernel, Module *library, const char *name) {
    return ANSWER(gpu()->module_kernel(kernel, library, name));
}

ENTRY_POINT(cudaLibraryGetKernelCount, unsigned *count, Module *library) {
    return ANSWER(gpu()->module_count_kernels(count, library));
}

ENTRY_POINT(cudaLibraryGetGlobal, void **address, size_t *size, Module *library, const char *name) {
    return ANSWER(gpu()->module_variable((void *)address, size, library, name));
}

ENTRY_POINT(cudaKernelSetAttributeForDevice, const void *handle, int attribute, int value, int device) {
    Kernel *kernel = NULL;
    return ANSWER(THEN(THEN(gpu()->gpu_check_device(device), find_kernel(&kernel, handle)),
                       gpu()->kernel_set_attribute(kernel, attribute, value)));
}
