/* The modelled GPU's life in a process: which device it is, who may call it, and how a call begins and ends.
 */
#include "state.h"

#include <stdio.h>
#include <stdlib.h>

/* The driver's own texts cannot be had without a GPU, and are taken to be the runtime's. */
static const struct {
    Status status;
    bool sticky;
    const char *runtime_name, *driver_name, *text;
} errors[] = {
    {0, false, "cudaSuccess", "CUDA_SUCCESS", "no error"},
#include "cuda_errors.inc"
};

enum { LIMIT_COUNT = 7 };

static struct {
    const Device *device;
    bool initialised;
    const char *call; /* the outermost */
    size_t limits[LIMIT_COUNT];
} session = {.limits = {[CU_LIMIT_STACK_SIZE] = 1024,
                        [CU_LIMIT_PRINTF_FIFO_SIZE] = 1 << 20,
                        [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20}};
static _Thread_local unsigned context_depth;

void *gpu_new(size_t size) {
    void *room = calloc(1, size ? size : 1);
    if (!room) {
        abort();
    }
    return room;
}

char *gpu_copy_text(Bytes text) {
    return memcpy(gpu_new(text.size + 1), text.data, text.size);
}

static void start(void) {
    const char *name = getenv(MODEL_GPU_VARIABLE);
    session.device = name ? device_find(name) : NULL;
    if (!session.device) {
        fprintf(stderr,
                "cured: this program uses the modelled GPU, but %s names none; set it to sm_90, say\n",
                MODEL_GPU_VARIABLE);
        _Exit(125);
    }
    recorder_start("model", session.device->name, session.device->architecture,
                   session.device->registers_per_block);
}

void gpu_enter(Api api, const char *name) {
    recorder_lock();
    if (!session.device) {
        start();
    }
    call_enter(api, name);
    session.call = call_depth() == 1 ? name : session.call;
}

Status gpu_leave(Status status) {
    status = call_depth() == 1 ? capture_check_call(session.call, status) : status;
    call_leave(status);
    recorder_unlock();
    return status;
}

Status gpu_unmodelled(const char *why) {
    call_unmodelled(why);
    return CUDA_ERROR_NOT_SUPPORTED;
}

const char *gpu_describe(Api api, const char *call, Status status, bool by_name) {
    recorder_mention(MENTION_DESCRIBED, api, call, status);
    for (size_t index = 0; index < sizeof errors / sizeof *errors; index++) {
        const char *name = api == API_RUNTIME ? errors[index].runtime_name : errors[index].driver_name;
        if (errors[index].status == status && name) {
            return by_name || !errors[index].text ? name : errors[index].text;
        }
    }
    return NULL;
}

const Device *gpu_device(void) {
    return session.device;
}

const char *gpu_name(void) {
    return session.device->name;
}

Status gpu_initialise(void) {
    session.initialised = true;
    return 0;
}

Status gpu_attach(void) {
    context_depth += context_depth == 0;
    return gpu_initialise();
}

Status gpu_require(EntryNeed need) {
    if (need != NEEDS_NOTHING && !session.initialised) {
        return CUDA_ERROR_NOT_INITIALIZED;
    }
    return need == NEEDS_CONTEXT && context_depth == 0 ? CUDA_ERROR_INVALID_CONTEXT : 0;
}

CUcontext gpu_context(void) {
    return (CUcontext)&session;
}

unsigned *gpu_context_depth(void) {
    return &context_depth;
}

Status gpu_check_device(int ordinal) {
    return ordinal == 0 ? 0 : CUDA_ERROR_INVALID_DEVICE;
}

Status gpu_get_limit(size_t *value, int limit) {
    return limit >= 0 && limit < LIMIT_COUNT ? GIVE(value, session.limits[limit])
                                             : gpu_unmodelled("this limit");
}

Status gpu_set_limit(int limit, size_t value) {
    call_number("limit", limit);
    call_number("value", (int64_t)value);
    /* Beyond these, whether there is room depends on the driver's own needs. */
    size_t surely_fits = limit == CU_LIMIT_STACK_SIZE ? 16 << 10 : (size_t)session.device->memory_gib << 28;
    if (limit < 0 || limit >= LIMIT_COUNT || value > surely_fits) {
        return gpu_unmodelled("whether the device has room for this limit");
    }
    session.limits[limit] = value;
    return 0;
}

static bool destroy_handle(Allocation *handle) {
    call_released(handle->freed ? NULL : handle);
    handle->freed = true;
    return false;
}

Status gpu_reset(void) {
    memory_reset();
    libraries_reset();
    for (HandleKind kind = 0; kind < HANDLE_KINDS; kind++) {
        ledger_search(recorder_handles(kind), 0, UINT64_MAX, destroy_handle);
    }
    return 0;
}

#define SERVICE(name) .name = (name),

const GpuServices cured_gpu_services = {.size = sizeof(GpuServices), GPU_SERVICES(SERVICE)};
