/* The runtime's tie to the modelled GPU, and its errors. */
#include "runtime.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic(const GpuServices *) services;
static atomic_bool started, ended;
static _Thread_local Status last_error;

const GpuServices *gpu(void) {
    const GpuServices *found = services;
    if (!found) {
        const char *path = getenv(MODEL_DRIVER_VARIABLE);
        void *driver = dlopen(path ? path : "libcuda.so.1", RTLD_NOW);
        found = driver ? dlsym(driver, GPU_SERVICES_SYMBOL) : NULL;
        if (!found || found->size != sizeof *found) {
            fprintf(stderr,
                    "cured: this program was linked for the modelled GPU; set %s to the lib/cured/%s "
                    "that it was linked with\n",
                    MODEL_DRIVER_VARIABLE, MODEL_DRIVER);
            _Exit(125);
        }
        services = found;
    }
    return found;
}

static void shut_down(void) {
    ended = true;
}

bool runtime_has_ended(void) {
    return ended;
}

void runtime_enter(const char *name) {
    gpu()->gpu_enter(API_RUNTIME, name);
    gpu()->gpu_attach();
    if (!atomic_exchange(&started, true)) {
        atexit(shut_down);
    }
}

Status runtime_leave(Status status) {
    status = gpu()->gpu_leave(status);
    last_error = status ? status : last_error;
    return status;
}

bool runtime_has_started(void) {
    return started;
}

int runtime_unmodelled(const char *name) {
    runtime_enter(name);
    return runtime_leave(gpu()->gpu_unmodelled(NULL));
}

static Status retrieve(const char *call) {
    gpu()->gpu_enter(API_RUNTIME, call);
    gpu()->recorder_mention(MENTION_RETRIEVED, API_RUNTIME, call, last_error);
    gpu()->gpu_leave(0);
    return last_error;
}

ENTRY_POINT(cudaPeekAtLastError, void) {
    return retrieve(__func__);
}

ENTRY_POINT(cudaGetLastError, void) {
    Status error = retrieve(__func__);
    last_error = 0;
    return error;
}

static const char *describe(const char *call, Status error, bool by_name) {
    gpu()->gpu_enter(API_RUNTIME, call);
    const char *text = gpu()->gpu_describe(API_RUNTIME, call, error, by_name);
    gpu()->gpu_leave(0);
    return text ? text : "unrecognized error code";
}

const char *cudaGetErrorName(Status error) {
    return describe(__func__, error, true);
}

const char *cudaGetErrorString(Status error) {
    return describe(__func__, error, false);
}

Status find_in_driver(const char *name, void **function, int version, int *result) {
    Status (*find)(const char *, void **, int, uint64_t, int *) = NULL;
    gpu();
    *(void **)&find = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
    return find(name, function, version, 0, result);
}

ENTRY_POINT(cudaGetDriverEntryPoint, const char *name, void **function, uint64_t flags, int *result) {
    (void)flags;
    return ANSWER(find_in_driver(name, function, runtime_release, runtime_release >= 12000 ? result : NULL));
}

ENTRY_POINT(cudaGetDriverEntryPointByVersion, const char *name, void **function, int version, uint64_t flags,
            int *result) {
    (void)flags;
    return ANSWER(find_in_driver(name, function, version, result));
}
