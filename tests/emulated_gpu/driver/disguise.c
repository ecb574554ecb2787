/* The model records nothing here, and does nothing for an experiment: the probe does both, as on a real GPU.
 */
#include "oracles/injected/model/driver/state.h"
#include "oracles/injected/probe/events.h"
#include "tests/emulated_gpu/device/gaps.h"
#include "tests/emulated_gpu/driver/calls.h"
#include "tests/emulated_gpu/driver/wrap.h"

#include <stdlib.h>

WRAPPER(char *, getenv, const char *name) {
    if (strcmp(name, MODEL_GPU_VARIABLE) == 0) {
        return "sm_90";
    }
    return bytes_start_with(bytes_of(name), "CURED_") ? NULL : __real_getenv(name);
}

WRAPPER(void, recorder_start, const char *gpu, const char *device, const char *architecture,
        unsigned registers_per_block) {
    (void)gpu, (void)device, (void)architecture, (void)registers_per_block;
}

WRAPPER(const char *, gpu_name, void) {
    return "Emulated H100";
}

WRAPPER(void, call_unmodelled, const char *why) {
    gap_tell("%s%s%s", calls_current() ? calls_current()->name : "a call", why ? ": " : "", why ? why : "");
}

/* So no memory is ever stale. */
WRAPPER(void, memory_skip_kernel, const char *name) {
    (void)name;
}

WRAPPER(Status, memory_range, uint64_t address, void *start, size_t *size) {
    return memory_kind(address) == MEMORY_NONE ? CUDA_ERROR_NOT_FOUND
                                               : __real_memory_range(address, start, size);
}
