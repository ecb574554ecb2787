/* Collects a thread's facts until its outermost call returns, and writes them if that failed. */
#include "recorder.h"
#include "libraries/returned_call.h"
#include "ordering.h"
#include "watchdog.h"

#include <ctype.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAST_SPECIAL_STREAM = 2, EVENT_WITHOUT_TIMING = 2 };

static struct {
    pthread_mutex_t lock;
    unsigned registers_per_block;
    bool blind, is_after_graph, knows_free_memory;
    uint64_t calls, launch_count;
    Ledger allocations, handles[HANDLE_KINDS];
    Launches launches;
    Quota errors, mentions[2], unmodelled, stale;
} recorder = {
    .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
    .registers_per_block = LIMIT_REGISTERS_PER_MULTIPROCESSOR,
    .launches.quota.kind = "launch",
    .errors.kind = "error",
    .mentions = {[MENTION_RETRIEVED].kind = "retrieved", [MENTION_DESCRIBED].kind = "described"},
    .unmodelled.kind = "unmodelled",
    .stale.kind = "stale",
};
static _Thread_local RecordedCall call;
static _Thread_local bool has_failed; /* and has done no work since */

void recorder_lock(void) {
    pthread_mutex_lock(&recorder.lock);
}

void recorder_unlock(void) {
    pthread_mutex_unlock(&recorder.lock);
}

void recorder_note_exit(int status, void *unused) {
    (void)unused;
    if (status != 0) {
        Stack stack = stack_here();
        Event event = event_begin_after_values("exit", true);
        event_number(&event, "status", status);
        event_stack(&event, &stack);
        event_end(&event);
    }
}

/* In a handler of a signal, which must not wait for another thread. */
static void write_address(Event *event, uint64_t address) {
    if (pthread_mutex_trylock(&recorder.lock) == 0) {
        if (ledger_find(&recorder.allocations, address)) {
            given_write(event, &(GivenList){{{GIVEN_TOUCHED, &recorder.allocations, address, 0, false}}, 1},
                        true);
        }
        recorder_unlock();
    }
}

int recorder_fill(void) {
    const char *byte = getenv(EVENTS_FILL_VARIABLE);
    return byte && *byte ? (uint8_t)strtoul(byte, NULL, 10) : -1;
}

void recorder_start(const char *gpu, const char *device, const char *architecture,
                    unsigned registers_per_block) {
    recorder.registers_per_block = registers_per_block;
    Event event = event_begin("start");
    event_number(&event, "version", EVENTS_VERSION);
    event_text(&event, "gpu", gpu);
    event_text(&event, "device", device);
    event_text(&event, "arch", architecture);
    event_end(&event);
    on_exit(recorder_note_exit, NULL);
    if (cured_watch_addresses) {
        cured_watch_addresses(write_address);
    }
    if (cured_watch_libraries) {
        cured_watch_libraries(returned_call_note);
    }
}

Ledger *recorder_allocations(void) {
    return &recorder.allocations;
}

uint64_t recorder_count_launch(bool is_graph) {
    recorder.is_after_graph = is_graph;
    return ++recorder.launch_count;
}

Ledger *recorder_handles(HandleKind kind) {
    return &recorder.handles[kind];
}

size_t call_name_length(const char *name) {
    size_t prefix = strspn(name, "_");
    return prefix + strcspn(name + prefix, "_");
}

Bytes call_plain_name(Api api, const char *name) {
    if (strstr(name, "Launch") && strstr(name, "Kernel")) {
        return bytes_of(api == API_RUNTIME ? "cudaLaunchKernel" : "cuLaunchKernel");
    }
    return (Bytes){name, api == API_LIBRARY ? strlen(name) : call_name_length(name)};
}

void call_write_origin(Event *event, Api api, const char *name, const Stack *stack) {
    event_text(event, "api", api == API_RUNTIME ? "runtime" : api == API_DRIVER ? "driver" : "library");
    event_bytes(event, "call", call_plain_name(api, name));
    event_stack(event, stack);
}

static Event begin_about(const char *kind, Api api, const char *name, const Stack *stack) {
    Event event = event_begin(kind);
    call_write_origin(&event, api, name, stack);
    return event;
}

/* Fills `stack` and returns true if the quota has room for this event from here. */
static bool is_wanted(Quota *quota, int error, Stack *stack) {
    if (quota_is_spent(quota) || !event_file()) {
        return false;
    }
    *stack = stack_here();
    Stack counted = *stack;
    counted.python.depth = quota->used < EVENTS_PYTHON_SITES ? stack->python.depth : 0;
    return quota_allows(quota, key_mix(key_of_stack(&counted), (uint64_t)error));
}

static void write_blind(void) {
    char why[96];
    snprintf(why, sizeof why,
             "the probe records at most %d failed calls of one process, which is cured's limit",
             EVENTS_PER_PROCESS);
    Event event = event_begin("blind");
    event_text(&event, "why", why);
    event_end(&event);
    recorder.blind = true;
}

/* Unlike the calls with which a program tidies up before it exits. */
static bool is_work(const char *name) {
    static const char *const verbs[] = {"alloc", "Alloc", "Memcpy", "Memset", "Launch", "Load", "Create"};
    for (size_t index = 0; index < sizeof verbs / sizeof *verbs; index++) {
        if (strstr(name, verbs[index])) {
            return true;
        }
    }
    return call.api == API_LIBRARY && !name_matches(name, "*@([dD]estroy|Get|Set|Abort|Free)*");
}

static void write_resumed(void) {
    Stack stack = stack_here();
    Event event = begin_about("resumed", call.api, call.name, &stack);
    event_end(&event);
}

void call_enter(Api api, const char *name) {
    if (call.depth == 0) {
        call = (RecordedCall){
            .api = api, .name = name, .order = ++recorder.calls, .last_site = recorder.launches.last_site};
        recorder.knows_free_memory |= strstr(name, "MemGetInfo") != NULL;
        call.knows_free_memory = recorder.knows_free_memory;
    }
    call.depth++;
}

void call_leave(int error) {
    if (call.depth == 0 || --call.depth > 0) {
        return;
    }
    if (call.site) {
        launches_returned(&recorder.launches, call.site);
    }
    if (call.site && error == 0) {
        watchdog_count_launch();
    }
    ordering_after(&call);
    Stack stack;
    if (error != 0 && error != ERROR_NOT_READY && !call.unmodelled &&
        is_wanted(&recorder.errors, error, &stack)) {
        call.launch_count = recorder.launch_count;
        call.is_after_graph = recorder.is_after_graph;
        error_event_write(&call, error, &stack, recorder.registers_per_block);
        has_failed = true;
    } else if (error == 0 && has_failed && is_work(call.name)) {
        write_resumed();
        has_failed = false;
    }
    if (event_file()) {
        effects_note(&call, error);
    }
    if (!recorder.blind && quota_is_spent(&recorder.errors)) {
        write_blind();
    }
    free(call.pointers.items);
    free(call.kernel);
    free(call.payload);
    free(call.log);
}

void call_is_due(void) {
    if (call.kernel || !strstr(call.name, "Kernel")) {
        ordering_before(&call);
    }
}

unsigned call_depth(void) {
    return call.depth;
}

void call_rename(Api api, const char *name) {
    static const struct {
        const char *driver, *runtime;
    } names[] = {{"bytesize", "size"}, {"ByteCount", "count"}, {"ordinal", "device"}};
    call.api = api;
    call.name = name;
    call.is_renamed = true;
    for (size_t number = 0; number < call.number_count; number++) {
        for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
            if (strcmp(call.numbers[number].name, names[index].driver) == 0) {
                call.numbers[number].name = names[index].runtime;
            }
        }
    }
}

void call_number(const char *name, int64_t value) {
    if (call.depth == 1 && call.number_count < MOST_NUMBERS) {
        call.numbers[call.number_count].name = name;
        call.numbers[call.number_count++].value = value;
    }
}

void call_structure(StructureKind kind, const void *data) {
    if (data && call.structure_count < MOST_STRUCTURES) {
        call.structures[call.structure_count] = (Structure){kind, data};
        structure_give(&call.structures[call.structure_count++], &recorder.allocations, &call.given);
    }
}

void call_details(DetailWriter *writer, const void *data) {
    call.write_details = writer;
    call.details = data;
}

PastCall call_as_past(void) {
    return effects_past_call(&call, 0);
}

void call_kernel(const char *name, const void *host_function) {
    call.kernel = call.kernel || !name ? call.kernel : strdup(name);
    call.host_function = call.host_function ? call.host_function : host_function;
}

void call_symbol(const void *host_variable) {
    call.host_variable = host_variable;
}

/* Cubins and fat binaries start with bytes that no text does. */
void call_payload(Bytes image) {
    bool binary = bytes_start_with(image, "\177ELF") || bytes_number(image, 0, 1) >= 0x80 ||
                  bytes_number(image, 1, 1) >= 0x80;
    if (!call.payload && image.size > 0 && !binary) {
        call.payload = strndup(image.data, image.size);
    }
}

void call_log(const char *log) {
    size_t length = strlen(log);
    while (length > 0 && isspace((unsigned char)log[length - 1])) {
        length--;
    }
    call.log = call.log || length == 0 ? call.log : strndup(log, length);
}

void call_links(uint64_t linker) {
    call.linker = linker;
}

void call_made(Allocation *allocation) {
    bool is_memory = ledger_find(&recorder.allocations, allocation->address) == allocation;
    history_allocated(allocation, effects_past_call(&call, is_memory ? allocation->size : 0));
}

void call_released(Allocation *allocation) {
    if (allocation) {
        PastCall release = effects_past_call(&call, allocation->size);
        release.size = 0;
        history_released(allocation, release);
    }
}

void call_given(GivenRole role, uint64_t address, uint64_t size) {
    given_add(&call.given, (GivenArgument){role, &recorder.allocations, address, size, false});
}

void call_has_written(uint64_t address) {
    history_written(ledger_find(&recorder.allocations, address), effects_past_call(&call, 0), NULL);
}

static bool keep_reason(const char **kept, const char *reason) {
    *kept = *kept ? *kept : reason;
    return !reason;
}

bool call_frees(uint64_t address) {
    call_given(GIVEN_FREED, address, 0);
    const Allocation *allocation = ledger_find(&recorder.allocations, address);
    bool starts_one = allocation && allocation->address == address;
    return address == 0 || keep_reason(&call.memory_reason, !starts_one         ? "not an allocation"
                                                            : allocation->freed ? "freed pointer"
                                                                                : NULL);
}

/* ASan does not see a copy that the driver refuses, or makes by DMA. */
static void check_host_memory(uint64_t address, uint64_t size) {
    void (*check)(uintptr_t, uintptr_t) = NULL;
    if (size > 0 && size <= UINT32_MAX && getenv(EVENTS_CHECK_COPIES_VARIABLE)) {
        *(void **)&check = dlsym(RTLD_DEFAULT, "__asan_loadN_noabort");
    }
    if (check) {
        check(address, size);
    }
}

bool call_accesses(GivenRole role, uint64_t address, uint64_t size, bool must_be_allocated) {
    if (size > 0) {
        given_add(&call.given,
                  (GivenArgument){role, &recorder.allocations, address, size, !must_be_allocated});
    }
    const Allocation *allocation = ledger_find(&recorder.allocations, address);
    const char *reason = NULL;
    if (address == 0) {
        reason = "null pointer";
        call.memory_reason = size ? reason : call.memory_reason; /* so that no other bug can hide it */
    } else if (!allocation || allocation->freed) {
        reason = !must_be_allocated ? NULL : allocation ? "freed pointer" : "not an allocation";
        check_host_memory(address, must_be_allocated ? 0 : size);
    } else if (size > allocation->size - (address - allocation->address)) {
        reason = "past the end of the allocation";
    }
    if (call.access_count < MOST_ACCESSES) {
        call.host_pointers[call.access_count] = size && !allocation && !must_be_allocated ? address : 0;
        call.accesses[call.access_count++] = reason && size ? reason : "";
    }
    return size == 0 || keep_reason(&call.memory_reason, reason);
}

bool call_uses_handle(HandleKind kind, uint64_t handle) {
    static const char *const destroyed[] = {
        [HANDLE_STREAM] = "destroyed stream", [HANDLE_EVENT] = "destroyed event"};
    if (kind == HANDLE_STREAM && !call.stream) {
        call.stream = !handle && strstr(call.name, "_pt") ? STREAM_PER_THREAD : handle;
    }
    if (kind == HANDLE_STREAM && handle <= LAST_SPECIAL_STREAM) {
        return true;
    }
    given_add(&call.given, (GivenArgument){kind == HANDLE_STREAM ? GIVEN_STREAM : GIVEN_EVENT,
                                           &recorder.handles[kind], handle, 0, false});
    const Allocation *entry = ledger_find(&recorder.handles[kind], handle);
    return keep_reason(&call.handle_reason, handle == 0             ? "null handle"
                                            : entry && entry->freed ? destroyed[kind]
                                                                    : NULL);
}

/* Of two faults, the one that a careless cut would add is given. */
bool call_times_event(uint64_t handle) {
    const Allocation *entry = ledger_find(&recorder.handles[HANDLE_EVENT], handle);
    if (!entry) {
        return keep_reason(&call.handle_reason, "unknown event");
    }
    if (!entry->written) {
        call.timing_reason = "unrecorded event";
        return false;
    }
    return keep_reason(&call.timing_reason,
                       (uintptr_t)entry->owner & EVENT_WITHOUT_TIMING ? "event without timing" : NULL);
}

void call_geometry(const Geometry *geometry) {
    if (!call.has_geometry) {
        call.has_geometry = true;
        call.geometry = *geometry;
    }
}

void call_kernel_limits(const KernelLimits *limits) {
    call.limits = *limits;
}

void call_launches(const void *function, const Parameters *parameters) {
    if (event_file()) {
        Attempt attempt = {function, call.kernel, &call.geometry, parameters};
        free(call.pointers.items);
        call.site = launches_record(&recorder.launches, &attempt, &recorder.allocations, &call.pointers);
    }
}

void recorder_mention(Mention mention, Api api, const char *name, int error) {
    Quota *quota = &recorder.mentions[mention];
    Stack stack;
    if (error != 0 && is_wanted(quota, error, &stack)) {
        Event event = begin_about(quota->kind, api, name, &stack);
        event_number(&event, "error", error);
        event_end(&event);
    }
}

static void write_remark(Quota *quota, const char *member, const char *text) {
    Stack stack;
    if (is_wanted(quota, 0, &stack)) {
        Event event = begin_about(quota->kind, call.api, call.name, &stack);
        event_text(&event, member, text);
        event_end(&event);
    }
}

void call_unmodelled(const char *why) {
    call.unmodelled = true;
    write_remark(&recorder.unmodelled, "why", why);
}

void call_stale(const char *kernel) {
    write_remark(&recorder.stale, "kernel", kernel);
}
