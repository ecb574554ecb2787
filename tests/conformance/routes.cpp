// Hands PTX files to CUDA by the route that its first argument names, and fails if they are refused.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <nvJitLink.h>
#include <stdio.h>
#include <string.h>

static char *text_of(const char *path) {
    char *text = nullptr;
    size_t size = 0;
    getdelim(&text, &size, 0, fopen(path, "r"));
    return text;
}

static int by_nvjitlink(char **files, bool from_file) {
    const char *options[] = {"-lineinfo", "-arch=sm_90"};
    nvJitLinkHandle linker;
    int result = nvJitLinkCreate(&linker, 2, options);
    for (; *files && !result; files++) {
        char *text = text_of(*files);
        result = from_file ? nvJitLinkAddFile(linker, NVJITLINK_INPUT_ANY, *files)
                           : nvJitLinkAddData(linker, NVJITLINK_INPUT_PTX, text, strlen(text), *files);
    }
    return result ? result : nvJitLinkComplete(linker);
}

static int by_linker(char **files, bool from_file) {
    CUlinkState linker;
    void *cubin;
    size_t size;
    int result = cudaFree(nullptr) || cuLinkCreate(0, 0, 0, &linker);
    for (; *files && !result; files++) {
        char *text = text_of(*files);
        result = from_file ? cuLinkAddFile(linker, CU_JIT_INPUT_PTX, *files, 0, 0, 0)
                           : cuLinkAddData(linker, CU_JIT_INPUT_PTX, text, strlen(text) + 1, *files, 0, 0, 0);
    }
    return result ? result : cuLinkComplete(linker, &cubin, &size);
}

// Both of these load every file, and then use the first. This one has no context.
static int by_driver_library(char **files, bool from_file) {
    CUlibrary libraries[8];
    CUkernel kernel;
    int result = cuInit(0);
    for (CUlibrary *next = libraries; *files && !result; files++, next++) {
        result = from_file ? cuLibraryLoadFromFile(next, *files, 0, 0, 0, 0, 0, 0)
                           : cuLibraryLoadData(next, text_of(*files), 0, 0, 0, 0, 0, 0);
    }
    return result ? result : cuLibraryGetKernel(&kernel, libraries[0], "entry");
}

static int by_runtime_library(char **files, bool from_file) {
    cudaLibrary_t libraries[8];
    cudaKernel_t kernel;
    int result = cudaFree(nullptr);
    for (cudaLibrary_t *next = libraries; *files && !result; files++, next++) {
        result = from_file ? cudaLibraryLoadFromFile(next, *files, 0, 0, 0, 0, 0, 0)
                           : cudaLibraryLoadData(next, text_of(*files), 0, 0, 0, 0, 0, 0);
    }
    result = result ? result : cudaLibraryGetKernel(&kernel, libraries[0], "entry");
    return result ? result : cudaLaunchKernel((void *)kernel, 1, 1, nullptr, 0, 0);
}

int main(int, char **arguments) {
    const char *route = arguments[1];
    auto hand_over = strstr(route, "nvjitlink") ? by_nvjitlink
                     : strstr(route, "linker")  ? by_linker
                     : strstr(route, "driver")  ? by_driver_library
                                                : by_runtime_library;
    int result = hand_over(arguments + 2, strstr(route, "-file"));
    printf("result %d\n", result);
    return result != 0;
}
