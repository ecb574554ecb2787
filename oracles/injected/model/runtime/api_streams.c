/* The runtime API: streams and events. */
#include "runtime.h"

ENTRY_POINT(cudaStreamCreate, void **stream) {
    return ANSWER(gpu()->handle_create(HANDLE_STREAM, (void *)stream, 0));
}

ENTRY_POINT(cudaStreamCreateWithFlags, void **stream, unsigned flags) {
    return ANSWER(WITH(flags, gpu()->handle_create(HANDLE_STREAM, (void *)stream, flags)));
}

ENTRY_POINT(cudaStreamDestroy, void *stream) {
    return ANSWER(gpu()->handle_destroy(HANDLE_STREAM, stream));
}

ENTRY_POINT(cudaStreamSynchronize, void *stream) {
    return ANSWER(gpu()->handle_wait(HANDLE_STREAM, stream));
}

ENTRY_POINT(cudaStreamQuery, void *stream) {
    return ANSWER(gpu()->handle_wait(HANDLE_STREAM, stream));
}

ENTRY_POINT(cudaStreamWaitEvent, void *stream, void *event) {
    return IN_STREAM(stream, gpu()->handle_check(HANDLE_EVENT, event));
}

ENTRY_POINT(cudaStreamGetFlags, void *stream, unsigned *flags) {
    return ANSWER(gpu()->handle_flags(HANDLE_STREAM, stream, flags));
}

ENTRY_POINT(cudaStreamGetDevice, void *stream, int *device) {
    return IN_STREAM(stream, GIVE(device, 0));
}

ENTRY_POINT(cudaStreamGetId, void *stream, uint64_t *identity) {
    return IN_STREAM(stream, GIVE(identity, (uintptr_t)stream));
}

ENTRY_POINT(cudaStreamAttachMemAsync, void *stream, uint64_t address) {
    return IN_STREAM(stream, gpu()->memory_kind(address) == MEMORY_MANAGED ? 0 : CUDA_ERROR_INVALID_VALUE);
}

ENTRY_POINT(cudaLaunchHostFunc, void *stream, void (*function)(void *), void *data) {
    Status status = ANSWER(function ? gpu()->handle_wait(HANDLE_STREAM, stream) : CUDA_ERROR_INVALID_VALUE);
    if (status == 0 && function) {
        function(data);
    }
    return status;
}

ENTRY_POINT(cudaStreamAddCallback, void *stream, void (*function)(void *, Status, void *), void *data) {
    Status status = ANSWER(function ? gpu()->handle_wait(HANDLE_STREAM, stream) : CUDA_ERROR_INVALID_VALUE);
    if (status == 0 && function) {
        function(stream, 0, data);
    }
    return status;
}

ENTRY_POINT(cudaEventCreate, void **event) {
    return ANSWER(gpu()->handle_create(HANDLE_EVENT, (void *)event, 0));
}

ENTRY_POINT(cudaEventCreateWithFlags, void **event, unsigned flags) {
    return ANSWER(WITH(flags, gpu()->handle_create(HANDLE_EVENT, (void *)event, flags)));
}

ENTRY_POINT(cudaEventDestroy, void *event) {
    return ANSWER(gpu()->handle_destroy(HANDLE_EVENT, event));
}

ENTRY_POINT(cudaEventRecord, void *event, void *stream) {
    return ANSWER(gpu()->event_record(event, stream));
}

ENTRY_POINT(cudaEventRecordWithFlags, void *event, void *stream) {
    return ANSWER(gpu()->event_record(event, stream));
}

ENTRY_POINT(cudaEventSynchronize, void *event) {
    return ANSWER(gpu()->handle_wait(HANDLE_EVENT, event));
}

ENTRY_POINT(cudaEventQuery, void *event) {
    return ANSWER(gpu()->handle_wait(HANDLE_EVENT, event));
}

ENTRY_POINT(cudaEventElapsedTime, float *milliseconds, void *start, void *end) {
    return ANSWER(gpu()->event_elapsed(milliseconds, start, end));
}

ENTRY_POINT(cudaEventElapsedTime_v2, float *milliseconds, void *start, void *end) {
    return ANSWER(gpu()->event_elapsed(milliseconds, start, end));
}
