#include "calls.h"

#include "../cupti/real_launch.h"
#include "code.h"
#include "format.h"
#include "graphs.h"
#include "sought.h"
#include "store.h"
#include "taking.h"
#include "textures.h"

#include <stddef.h>

/* Waiting for the device would spoil a capture that is under way. */
static unsigned captures;
/* The launch that this thread is making. Other threads' calls wait for it, so that a fault is surely its own.
 */
static _Thread_local uint64_t awaited;

static bool is_call(const Watched *call, const char *start) {
    return strncmp(call->name, start, strlen(start)) == 0;
}

bool snapshot_is_wanted(void) {
    return store_folder() || sought_is_asked();
}

static bool is_awaited(uint64_t number) {
    return store_folder() && snapshot_driver() && captures == 0 &&
           number + SNAPSHOT_LAUNCHES > taking_expected().launch;
}

static PendingLaunch pending_from(const AnyLaunch *launch, uint64_t number) {
    PendingLaunch pending = {.node = {.function = launch->function,
                                      .shared = (uint32_t)launch->geometry.shared,
                                      .arguments = launch->arguments,
                                      .extra = launch->extra},
                             .is_cooperative = launch->is_cooperative,
                             .number = {number, 0}};
    memcpy(pending.node.grid, launch->geometry.grid, sizeof pending.node.grid);
    memcpy(pending.node.block, launch->geometry.block, sizeof pending.node.block);
    if (launch->cluster) {
        memcpy(pending.cluster, launch->cluster, sizeof pending.cluster);
    }
    return pending;
}

void snapshot_before(const Watched *call) {
    AnyLaunch launch;
    if (call->api != API_DRIVER || !call->arguments) {
        return;
    }
    bool is_kernel = launch_read(call, &launch);
    uint64_t number = is_kernel || is_call(call, "cuGraphLaunch") ? recorder_count_launch(!is_kernel) : 0;
    if (is_call(call, "cuModuleLoad") || is_call(call, "cuLibraryLoad")) {
        code_before_load();
    }
    if (is_kernel && sought_is_asked() && snapshot_driver() && captures == 0) {
        PendingLaunch pending = pending_from(&launch, number);
        taking_seek(&pending.node);
    }
    if (number == 0 || awaited || !is_awaited(number)) {
        return;
    }
    bool is_named = is_kernel && taking_is_named(launch.function, number);
    awaited = number;
    recorder_lock();
    PendingLaunch pending = is_kernel ? pending_from(&launch, number) : (PendingLaunch){0};
    pending.is_named = is_named;
    taking_before(is_kernel ? &pending : NULL);
    if (!is_kernel && number == taking_expected().launch) {
        graphs_run_by_nodes(*(void *const *)call->arguments, number);
        taking_before(NULL);
    }
}

static void note_kernel_node(const Watched *call, void *const *arguments) {
    KernelNode node = {0};
    memcpy(&node, arguments[2], strstr(call->name, "_v2") ? sizeof node : offsetof(KernelNode, kernel));
    graphs_note_kernel(arguments[0], arguments[1], &node);
}

static void note_link_input(const Watched *call) {
    const struct {
        void *linker;
        int type;
        const char *data;
        size_t size;
    } *added = call->arguments;
    if (added->type == INPUT_PTX) {
        code_note_source((Bytes){added->data, added->size}, bytes_of(""), bytes_of(""));
    }
}

static void note_success(const Watched *call) {
    void *const *arguments = call->arguments;
    if (is_call(call, "cuModuleLoad") || is_call(call, "cuLibraryLoad")) {
        code_after_load(*(void **)arguments[0], is_call(call, "cuLibrary"),
                        strstr(call->name, "LoadData") ? arguments[1] : NULL);
    } else if (is_call(call, "cuLinkAddData")) {
        note_link_input(call);
    } else if (is_call(call, "cuGraphInstantiate")) {
        graphs_note(*(void **)arguments[0], arguments[1]);
    } else if (is_call(call, "cuGraphExecUpdate")) {
        graphs_note(arguments[0], arguments[1]);
    } else if (is_call(call, "cuGraphExecKernelNodeSetParams")) {
        note_kernel_node(call, arguments);
    } else if (is_call(call, "cuTexObjectCreate") || is_call(call, "cuSurfObjectCreate")) {
        textures_note(*(const uint64_t *)arguments[0], is_call(call, "cuSurf"));
    } else if (is_call(call, "cuStreamBeginCapture")) {
        captures++;
    }
}

void snapshot_after(const Watched *call, int error) {
    if (call->api != API_DRIVER || !call->arguments || !snapshot_is_wanted() || !snapshot_driver()) {
        return;
    }
    if (error == 0) {
        note_success(call);
    }
    captures -= captures > 0 && is_call(call, "cuStreamEndCapture");
    if (awaited && strstr(call->name, "Launch")) {
        taking_after((LaunchNumber){awaited, 0});
        awaited = 0;
        recorder_unlock();
    }
}
