/* Compilers quote the user's source, which may say anything, so their words count only on a line
 * that starts with a tool's name. */
#include "runner/trouble.h"

#include <signal.h>
#include <sys/statvfs.h>

#include "base/pattern.h"

#define BY_A_TOOL "^(?![^\\n]*[(:]\\d+[):])[^\\s\"][^\\n]*"

static const struct {
    const char *expression, *trouble;
} step_signs[] = {
    {BY_A_TOOL "(Killed signal terminated program|(died due to|terminated with) signal (9|15)\\b)",
     "a compiler was killed"},
    {"^(Killed|Terminated)$|^# --error 0x(89|8f|9) --|^\\S+: error: unable to execute command: Killed",
     "a compiler was killed"},
    {"^(virtual memory exhausted|LLVM ERROR: out of memory|Catastrophic error: out of memory)|" BY_A_TOOL
     "(out of memory allocating|Cannot allocate memory|memory exhausted|Memory allocation failure)",
     "a compiler ran out of memory"},
    {BY_A_TOOL "(Cannot fork|fork: (retry: )?Resource temporarily unavailable)",
     "the machine has too many processes"},
    {"(?<!\")(No space left on device|Disk quota exceeded)$", "the disk is full"},
};

static const struct {
    int error; /* the same in the runtime and the driver */
    const char *expression, *trouble;
} gpu_signs[] = {
    {2, "cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY|out of memory", "the GPU is out of memory"},
    {46, "cudaErrorDevicesUnavailable|busy or unavailable", "the GPU is busy"},
    {100, "cudaErrorNoDevice\\b|CUDA_ERROR_NO_DEVICE|no CUDA-capable device", "the GPU is gone"},
    {214, "ECCUncorrectable|uncorrectable ECC", "the GPU has a memory fault"},
    {802, "cudaErrorSystemNotReady|system not yet initialized", "the GPU is not ready"},
    {999, "cudaErrorUnknown|CUDA_ERROR_UNKNOWN", "the GPU does not answer"},
};

static bool disk_is_full(const char *folder) {
    const unsigned long long reserve_bytes = 4 << 20;
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
           (unsigned long long)disk.f_bavail * disk.f_frsize < reserve_bytes;
}

static bool was_killed(const Outcome *outcome) {
    return outcome->ending == ENDED_BY_SIGNAL && outcome->status == SIGKILL;
}

const char *trouble_of_step(const Outcome *outcome, const char *folder) {
    if (outcome_succeeded(outcome)) {
        return NULL;
    }
    if (was_killed(outcome) || (outcome->ending == ENDED_BY_SIGNAL && outcome->status == SIGTERM)) {
        return "a compiler was killed";
    }
    for (size_t i = 0; i < COUNT_OF(step_signs); i++) {
        if (pattern_search(step_signs[i].expression, text_string(&outcome->output), NULL)) {
            return step_signs[i].trouble;
        }
    }
    return disk_is_full(folder) ? "the disk is full" : NULL;
}

const char *trouble_of_run(const Outcome *outcome, const char *folder) {
    if (was_killed(outcome)) {
        return "the program was killed, perhaps for want of memory";
    }
    /* Even a run that passes: the probe could not have recorded its errors. */
    return disk_is_full(folder) ? "the disk is full" : NULL;
}

static bool has_error(const json_t *events, int error) {
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (string_equal(json_get_string(event, "event"), "error") &&
            json_get_integer(event, "error") == error) {
            return true;
        }
    }
    return false;
}

const char *trouble_of_gpu(const Outcome *outcome, const json_t *events) {
    for (size_t i = 0; i < COUNT_OF(gpu_signs); i++) {
        if (has_error(events, gpu_signs[i].error) ||
            pattern_search(gpu_signs[i].expression, text_string(&outcome->output), NULL)) {
            return gpu_signs[i].trouble;
        }
    }
    return NULL;
}
