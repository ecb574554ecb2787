/* Passes real calls to the recorder. The lock is held while a call is noted, never while it runs. */
#include "callback.h"

#include "../ordering.h"
#include "../reuse.h"
#include "../snapshot/calls.h"
#include "../snapshot/code.h"
#include "../symbols.h"
#include "real_driver.h"
#include "watch.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { ATTRIBUTE_REGISTERS_PER_BLOCK = 12, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

/* Set while the probe itself calls the driver. */
static _Thread_local bool noting;

/* The device can be asked only once the driver is initialised; `now` is for an event that cannot wait. */
static void announce(bool now) {
    static bool announced;
    const RealDriver *driver = announced ? NULL : real_driver();
    int device = 0;
    int major = 0;
    if (driver && driver->device_attribute(&major, ATTRIBUTE_MAJOR, device) == 0) {
        char name[256] = "";
        char architecture[32];
        int minor = 0;
        int registers = LIMIT_REGISTERS_PER_MULTIPROCESSOR;
        driver->device_name(name, sizeof name, device);
        driver->device_attribute(&minor, ATTRIBUTE_MINOR, device);
        driver->device_attribute(&registers, ATTRIBUTE_REGISTERS_PER_BLOCK, device);
        snprintf(architecture, sizeof architecture, "sm_%d%d", major, minor);
        recorder_start("real", name, architecture, (unsigned)registers);
        announced = true;
    } else if (now && !announced) {
        recorder_start("real", NULL, NULL, LIMIT_REGISTERS_PER_MULTIPROCESSOR);
        announced = true;
    }
}

/* The outermost function of the runtime on the stack, or NULL. The caller frees it. */
static char *find_runtime_frame(const Stack *stack) {
    enum { FRAMES_SEARCHED = 16 };
    char *found = NULL;
    for (int index = 0; index < stack->depth && index < FRAMES_SEARCHED; index++) {
        char *name = symbol_at((const char *)stack->frames[index] - 1);
        if (name && (strncmp(name, "__cuda", 6) == 0 ||
                     (strncmp(name, "cuda", 4) == 0 && isupper((unsigned char)name[4])))) {
            free(found);
            found = name;
        } else {
            free(name);
        }
    }
    return found;
}

/* The runtime also calls the driver outside the calls that CUPTI reports: from the functions that nvcc's code
 * calls, and in the call during which the probe was injected. Each stack is searched once. */
static const char *unseen_runtime_call(void) {
    static Tally stacks;
    Stack stack = native_stack_here();
    Count *count = stacks.used < EVENTS_PER_PROCESS ? tally_find(&stacks, key_of_stack(&stack)) : NULL;
    if (count && count->times++ == 0) {
        count->known = find_runtime_frame(&stack);
    }
    return count ? count->known : NULL;
}

/* A look-up that fails while a launch is being prepared fails again in the launch, where it is reported. */
static bool only_prepares(const Watched *call, const char *unseen) {
    return strcmp(call->name, "cuKernelGetName") == 0 ||
           (unseen && unseen[0] == '_' && !strstr(unseen, "Launch"));
}

static void leave(const Watched *call, int error) {
    bool outermost_fails = error != 0 && error != ERROR_NOT_READY && call_depth() == 1;
    announce(outermost_fails);
    arguments_after(call, error);
    if (error != 0) {
        launch_failed(call);
    }
    const char *unseen = outermost_fails && call->api == API_DRIVER ? unseen_runtime_call() : NULL;
    if (unseen) {
        call_rename(API_RUNTIME, unseen);
    }
    call_leave(only_prepares(call, unseen) ? 0 : error);
}

/* Their results tell of earlier errors, or are no errors at all. */
static bool note_mention(const Watched *watched, const CuptiCall *call) {
    bool describes = strstr(call->name, "GetErrorString") || strstr(call->name, "GetErrorName");
    bool retrieves = strstr(call->name, "LastError") != NULL;
    const int *error = describes ? call->arguments : call->result;
    if ((describes || retrieves) && call->leaving && call_depth() == 0 && error && *error != 0) {
        announce(true);
        recorder_mention(describes ? MENTION_DESCRIBED : MENTION_RETRIEVED, watched->api, call->name, *error);
    }
    return describes || retrieves || strstr(call->name, "CreateChannelDesc") ||
           strstr(call->name, "GetProcAddress");
}

static void wait_for_gpu(const uint64_t *stream) {
    const RealDriver *driver = real_driver();
    if (driver && stream) {
        driver->wait((void *)*stream);
    } else if (driver) {
        driver->wait_for_all();
    }
}

void probe_callback(void *unused, int domain, uint32_t identity, const CuptiCall *call) {
    (void)unused;
    if (domain == CUPTI_DOMAIN_RESOURCE) {
        const CuptiResource *resource = (const void *)call;
        if (identity == CUPTI_MODULE_LOADED && resource->module) {
            code_note_cubin((Bytes){resource->module->cubin, resource->module->size});
        }
        return;
    }
    if (noting || !call->name) {
        return;
    }
    int saved_errno = errno;
    noting = true;
    recorder_lock();
    Watched watched = {domain == CUPTI_DOMAIN_RUNTIME ? API_RUNTIME : API_DRIVER, call->name, call->arguments,
                       call->kernel};
    if (note_mention(&watched, call)) {
        /* Nothing more is to be said of it. */
    } else if (!call->leaving) {
        reuse_note_call(watched.api, call->name);
        call_enter(watched.api, call->name);
        arguments_before(&watched);
        launch_before(&watched);
        ordering_set_wait(wait_for_gpu);
        call_is_due();
        snapshot_before(&watched);
    } else if (call_depth() > 0) {
        snapshot_after(&watched, call->result ? *(const int *)call->result : 0);
        leave(&watched, call->result ? *(const int *)call->result : 0);
    }
    recorder_unlock();
    noting = false;
    errno = saved_errno;
}
