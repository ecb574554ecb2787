/* Which calls wait for the device, and which of them fail after a kernel has. */
#include "tests/emulated_gpu/driver/calls.h"

#include "oracles/injected/model/gpu.h"
#include "oracles/injected/probe/cupti/callback.h"
#include "tests/emulated_gpu/api/cupti.h"
#include "tests/emulated_gpu/driver/queue.h"
#include "tests/emulated_gpu/driver/textures.h"

static int succeed(void) {
    return 0;
}

/* The first row with a word in the call's name applies. Other calls only fail, once an error is known. */
static const struct {
    const char *word;
    int (*before)(void);
} rules[] = {
    {"Error", succeed},       {"GetDevice", succeed},      {"DeviceGet", succeed},
    {"Version", succeed},     {"FuncGet", succeed},        {"KernelGet", succeed},
    {"CtxGet", succeed},      {"Current", succeed},        {"ProcAddress", succeed},
    {"Reset", queue_reset},   {"Query", queue_query},      {"Async", queue_finish},
    {"Memset", queue_finish}, {"HostFunc", queue_finish},  {"AddCallback", queue_finish},
    {"Memcpy", queue_wait},   {"Synchronize", queue_wait}, {"Free", queue_wait},
    {"Unload", queue_wait},   {"Unregister", queue_wait},
};

static _Thread_local ReportedCall *current;

const ReportedCall *calls_current(void) {
    return current;
}

static void tell(const ReportedCall *call, bool is_leaving) {
    CuptiCall data = {
        .leaving = is_leaving, .name = call->name, .arguments = call->arguments, .result = &call->status};
    cupti_tell(call->is_of_runtime ? CUPTI_DOMAIN_RUNTIME : CUPTI_DOMAIN_DRIVER, 0, &data);
}

static int apply_rule(const char *name) {
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        if (strstr(name, rules[i].word)) {
            return rules[i].before();
        }
    }
    /* A runtime's launch fails in the driver's, which tells its kernel. */
    return current->is_of_runtime && strstr(name, "Launch") ? 0 : queue_known_error();
}

bool reported_call_begin(ReportedCall *call) {
    recorder_lock();
    call->outer = current;
    current = call;
    tell(call, false);
    call->status = apply_rule(call->name);
    return call->status == 0;
}

void reported_call_end(ReportedCall *call) {
    if (call->status == 0 && strcmp(call->name, "cuTexObjectCreate") == 0) {
        void *const *arguments = call->arguments;
        textures_note(*(CUtexObject *)arguments[0], arguments[1], arguments[2]);
    }
    tell(call, true);
    current = call->outer;
    recorder_unlock();
}

const CallReporter emulated_gpu_reporter = {reported_call_begin, reported_call_end};
