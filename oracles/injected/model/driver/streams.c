/* Streams and events are numbers that are never used twice. */
#include "state.h"

enum { FIRST_HANDLE = 0x10000, HANDLE_STEP = 16 };
/* A stream keeps its priority, negated, above its flags. */
enum { PRIORITY_UNIT = 256 };

static uint64_t handles_made;

static Allocation *entry_of(HandleKind kind, const void *handle) {
    return ledger_find(recorder_handles(kind), (uintptr_t)handle);
}

Status handle_create(HandleKind kind, void *handle, unsigned flags) {
    unsigned known = kind == HANDLE_STREAM
                         ? CU_STREAM_NON_BLOCKING
                         : CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
    if (!handle || flags & ~known) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    uint64_t number = FIRST_HANDLE + HANDLE_STEP * handles_made++;
    Allocation *entry = ledger_add(recorder_handles(kind), number, 1);
    entry->owner = (void *)(uintptr_t)flags;
    call_made(entry);
    memcpy(handle, &number, sizeof number);
    return 0;
}

static bool is_default_stream(HandleKind kind, const void *handle) {
    return kind == HANDLE_STREAM && (!handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD);
}

Status handle_check(HandleKind kind, const void *handle) {
    const Allocation *entry = entry_of(kind, handle);
    if (!call_uses_handle(kind, (uintptr_t)handle) && !handle) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (is_default_stream(kind, handle) || (entry && !entry->freed)) {
        return kind == HANDLE_STREAM ? capture_check_stream(handle) : 0;
    }
    return gpu_unmodelled(entry ? "the stream or event was destroyed, and the driver may crash on it"
                                : "the stream or event was never created, and the driver may crash on it");
}

Status handle_destroy(HandleKind kind, const void *handle) {
    Status status = is_default_stream(kind, handle) ? CUDA_ERROR_INVALID_HANDLE : handle_check(kind, handle);
    if (status == 0) {
        call_released(entry_of(kind, handle));
        ledger_release(recorder_handles(kind), (uintptr_t)handle);
    }
    return status;
}

static unsigned flags_of(HandleKind kind, const void *handle) {
    const Allocation *entry = entry_of(kind, handle);
    return entry ? (unsigned)(uintptr_t)entry->owner : 0;
}

Status handle_flags(HandleKind kind, const void *handle, unsigned *flags) {
    return THEN(handle_check(kind, handle), GIVE(flags, flags_of(kind, handle) % PRIORITY_UNIT));
}

Status stream_create(void *stream, unsigned flags, int priority) {
    Status status = handle_create(HANDLE_STREAM, stream, flags);
    unsigned steps = priority > 0                   ? 0
                     : priority < GREATEST_PRIORITY ? -GREATEST_PRIORITY
                                                    : (unsigned)-priority;
    if (status == 0) {
        entry_of(HANDLE_STREAM, *(void **)stream)->owner = (void *)(uintptr_t)(flags + steps * PRIORITY_UNIT);
    }
    return status;
}

Status stream_priority(const void *stream, int *priority) {
    return THEN(handle_check(HANDLE_STREAM, stream),
                GIVE(priority, -(int)(flags_of(HANDLE_STREAM, stream) / PRIORITY_UNIT)));
}

Status handle_wait(HandleKind kind, const void *handle) {
    Status status = handle_check(kind, handle);
    if (status == 0) {
        memory_wait();
    }
    return status;
}

Status event_record(const void *event, const void *stream) {
    Status status = THEN(handle_check(HANDLE_EVENT, event), handle_check(HANDLE_STREAM, stream));
    if (status == 0) {
        entry_of(HANDLE_EVENT, event)->written = true;
    }
    return status;
}

/* Not 0, by which programs would divide. */
Status event_elapsed(float *milliseconds, const void *start, const void *end) {
    Status status = THEN(handle_check(HANDLE_EVENT, start), handle_check(HANDLE_EVENT, end));
    if (status != 0) {
        return status;
    }
    bool times_start = call_times_event((uintptr_t)start), times_end = call_times_event((uintptr_t)end);
    return times_start && times_end ? GIVE(milliseconds, 1.0F)
           : milliseconds           ? CUDA_ERROR_INVALID_HANDLE
                                    : gpu_unmodelled(TWO_FAULTS);
}
