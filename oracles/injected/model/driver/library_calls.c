/* cuBLAS and NVIDIA's other libraries, which name their functions alike: the name says what kind of thing a
 * call does. Handles and descriptors only have to exist, kernels are skipped, and whatever else a call would
 * have told the host is unknown. A call that may be refused is undecided, unless
 * library_arguments.c knows its status. */
#include "../libraries/stand_in.h"
#include "library_arguments.h"

#include <stdlib.h>

enum { FIRST_HANDLE = 0x1000000, HANDLE_STEP = 16 };
/* Like a device's clocks, the size of a workspace is nominal: a program only allocates it and hands it back.
 */
enum { WORKSPACE_SIZE = 256 };
/* A failure in every library's numbering. */
enum { REFUSED = 1 };
enum { OLDEST_DEVICE = CUDA_VERSION >= 13000 ? 75 : 0 };

/* What a handle remembers. Each is 0 at first. */
static const char *const settings[] = {"*[GS]etStream?(_v2)", "*[GS]etPointerMode?(_v2)",
                                       "cublas[GS]etMathMode", "cublas[GS]etAtomicsMode"};
enum { SETTING_STREAM, SETTING_COUNT = sizeof settings / sizeof *settings };

typedef struct LibraryCall {
    const StandInLibrary *library;
    const char *name;
    LibraryArguments arguments;
    int64_t result;
} LibraryCall;

static Ledger handles;
static uint64_t handles_made;
static int last_refusal;

/* NULL unless the handle is live. */
static int64_t *settings_of(int64_t handle) {
    const Allocation *entry = ledger_find(&handles, (uint64_t)handle);
    return entry && !entry->freed ? entry->owner : NULL;
}

static bool end_handle(Allocation *entry) {
    free(entry->owner);
    entry->owner = NULL;
    entry->freed = true;
    return false;
}

void libraries_reset(void) {
    ledger_search(&handles, 0, UINT64_MAX, end_handle);
}

static void begin_handle(int64_t handle) {
    free(settings_of(handle));
    ledger_add(&handles, (uint64_t)handle, 1)->owner = gpu_new(SETTING_COUNT * sizeof(int64_t));
}

/* NULL if the call is about none of them. */
static int64_t *setting_named_by(const LibraryCall *call) {
    for (size_t index = 0; index < SETTING_COUNT; index++) {
        if (call->arguments.count == 2 && name_matches(call->name, settings[index])) {
            return &settings_of(call->arguments.items[0].value)[index];
        }
    }
    return NULL;
}

static Status give(const LibraryArgument *place, int64_t value) {
    if (!place || !place->value || memory_is_on_device((uint64_t)place->value)) {
        return gpu_unmodelled("the library has no place for its result");
    }
    memset((void *)place->value, 0, place->size);
    memcpy((void *)place->value, &value, place->size < sizeof value ? place->size : sizeof value);
    return 0;
}

static Status do_nothing(LibraryCall *call) {
    (void)call;
    return 0;
}

static Status refuse(LibraryCall *call) {
    (void)call;
    return gpu_unmodelled(NULL);
}

static Status describe_status(LibraryCall *call) {
    int64_t status = call->arguments.items[0].value;
    call->result =
        (intptr_t)(status == 0                                  ? "success"
                   : status == last_refusal % LIBRARY_CODE_STEP ? library_status_name(last_refusal)
                                                                : "the modelled GPU cannot decide this call");
    return 0;
}

static Status tell_version(LibraryCall *call) {
    const LibraryArgument *place = library_argument_in_role(&call->arguments, 'w');
    int64_t version = strstr(call->name, "Cudart") ? CUDA_VERSION : call->library->version;
    call->result = place ? 0 : version;
    return place ? give(place, version) : 0;
}

static Status tell_version_part(LibraryCall *call) {
    int64_t part = call->arguments.items[0].value;
    return part >= 0 && part < 3 ? give(&call->arguments.items[1], call->library->parts[part]) : refuse(call);
}

/* The arguments are [rows,] columns, the size of an element, and then each side with its stride. */
static Status copy(LibraryCall *call) {
    bool is_matrix = strstr(call->name, "Matrix") != NULL;
    const LibraryArgument *rest = call->arguments.items + is_matrix;
    uint64_t rows = is_matrix ? (uint64_t)call->arguments.items[0].value : 1;
    uint64_t columns = (uint64_t)rest[0].value, element = (uint64_t)rest[1].value;
    uint64_t from = (uint64_t)rest[2].value, to = (uint64_t)rest[4].value;
    int64_t from_stride = rest[3].value, to_stride = rest[5].value;
    Status status = from_stride < (int64_t)rows || to_stride < (int64_t)rows;
    if (from_stride == (int64_t)rows && to_stride == (int64_t)rows) {
        rows *= columns;
        columns = 1;
    }
    Direction direction = strstr(call->name, "Set") ? HOST_TO_DEVICE : DEVICE_TO_HOST;
    for (uint64_t column = 0; status == 0 && column < columns; column++) {
        status = memory_copy(to + column * (uint64_t)to_stride * element,
                             from + column * (uint64_t)from_stride * element, rows * element, direction);
    }
    if (!strstr(call->name, "Async")) {
        memory_wait();
    }
    return status ? gpu_unmodelled("the library may refuse this copy") : 0;
}

static Status tell_workspace_sizes(LibraryCall *call) {
    Status status = 0;
    EACH_ARGUMENT(argument, &call->arguments) {
        if (argument->role == 'w' &&
            name_matches(argument->name, "@(*[sS]ize*|*Bytes*|[lL]work*|workArea)")) {
            status = THEN(status, give(argument, WORKSPACE_SIZE));
        }
    }
    return status;
}

/* A number on the host becomes 0, so that runs repeat. */
static void leave_outputs_unknown(const LibraryCall *call) {
    EACH_ARGUMENT(argument, &call->arguments) {
        uint64_t address = (uint64_t)argument->value;
        if (!strchr("wH", argument->role) || !address) {
            continue;
        }
        if (memory_is_on_device(address)) {
            memory_note_written(address);
        } else if (name_matches(argument->name, "bufferSize*")) {
            give(argument, WORKSPACE_SIZE);
        } else {
            call_stale(call->name);
            give(argument, 0);
        }
    }
}

static Status skip_kernel(LibraryCall *call) {
    const LibraryArgument *first = call->arguments.items;
    int64_t stream = first->role == 'h' ? settings_of(first->value)[SETTING_STREAM] : 0;
    Status status = THEN(gpu_attach(), handle_check(HANDLE_STREAM, (void *)stream));
    if (status == 0) {
        memory_skip_kernel(call->name);
        leave_outputs_unknown(call);
    }
    return status;
}

static Status create(LibraryCall *call) {
    const LibraryArgument *place = library_argument_in_role(&call->arguments, 'H');
    if (!place) {
        return skip_kernel(call);
    }
    if ((int)gpu_device()->number < OLDEST_DEVICE) {
        return gpu_unmodelled("this toolkit's libraries have no code for the device");
    }
    int64_t handle = (int64_t)(FIRST_HANDLE + HANDLE_STEP * handles_made++);
    begin_handle(handle);
    return THEN(gpu_attach(), give(place, handle));
}

static Status destroy(LibraryCall *call) {
    const LibraryArgument *handle = library_argument_in_role(&call->arguments, 'h');
    if (!handle) {
        return refuse(call);
    }
    free(settings_of(handle->value));
    ledger_find(&handles, (uint64_t)handle->value)->owner = NULL;
    ledger_release(&handles, (uint64_t)handle->value);
    return 0;
}

static Status set(LibraryCall *call) {
    int64_t *setting = setting_named_by(call);
    if (setting) {
        *setting = call->arguments.items[1].value;
    }
    return 0;
}

static Status get(LibraryCall *call) {
    const int64_t *setting = setting_named_by(call);
    if (setting) {
        return give(&call->arguments.items[1], *setting);
    }
    if (!library_argument_in_role(&call->arguments, 'w')) {
        return refuse(call);
    }
    leave_outputs_unknown(call);
    return 0;
}

/* The first pattern that fits decides. */
static const struct {
    const char *pattern;
    Status (*answer)(LibraryCall *call);
} kinds[] = {
    {"@(cublasXerbla|cufftXt@(SetGPUs|Malloc|Free|Memcpy)|*CudaGraph)", refuse},
    {"*Get@(Status|Error)@(Name|String)", describe_status},
    {"*Get?(Cudart)Version?(_v2)", tell_version},
    {"*GetProperty", tell_version_part},
    {"@(*VersionCheck|*Logger@(Configure|ForceDisable)|*Init_internal|cudnnBackendFinalize|cudnnDerive*)",
     do_nothing},
    {"cublas[GS]et@(Vector|Matrix)*", copy},
    {"@(*[bB]uffer[sS]ize*|*@(Workspace|ReserveSpace|TempSpace|States)Size*|cufft*@(Estimate|GetSize|"
     "MakePlan)*)",
     tell_workspace_sizes},
    {"@(*[cC]reate*|cufftPlan*)", create},
    {"*[dD]estroy*", destroy},
    {"cudnnSet@(Tensor|DropoutDescriptor)", skip_kernel},
    {"*Set*", set},
    {"*Get*", get},
    {"*", skip_kernel},
};

static Status check_handles(const LibraryArguments *arguments) {
    Status status = 0;
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'h' && !settings_of(argument->value)) {
            return gpu_unmodelled("a handle or descriptor is null, was destroyed or was never created");
        }
        if (argument->role == 's') {
            status = THEN(status, handle_check(HANDLE_STREAM, (void *)argument->value));
        }
    }
    return status;
}

static Status answer(LibraryCall *call) {
    /* cuBLASLt's descriptors may live in the program's own memory. */
    if (name_matches(call->name, "*Init_internal") && call->arguments.items[0].value) {
        begin_handle(call->arguments.items[0].value);
    }
    int refusal = library_arguments_refusal(call->name, &call->arguments);
    if (refusal) {
        last_refusal = refusal;
        call->result = refusal % LIBRARY_CODE_STEP;
        return strstr(library_status_name(refusal), "NOT_INITIALIZED") ? 0 : check_handles(&call->arguments);
    }
    if (!library_arguments_are_plausible(call->name, &call->arguments)) {
        return gpu_unmodelled("the library may refuse one of its sizes, strides or operations");
    }
    size_t kind = 0;
    while (!name_matches(call->name, kinds[kind].pattern)) {
        kind++;
    }
    return THEN(check_handles(&call->arguments), kinds[kind].answer(call));
}

int64_t cured_library_call(const StandInLibrary *library, const char *name, const char *signature,
                           const int64_t *arguments) {
    LibraryCall call = {library, name, library_arguments_read(signature ? signature : "", arguments), 0};
    gpu_enter(API_RUNTIME, name);
    return gpu_leave(signature ? answer(&call) : refuse(&call)) ? REFUSED : call.result;
}
