/* All that the probe knows is reached from its own writable segment, so a copy of that is a state to go back
 * to. What a run has put on the heap is lost, and the process is soon replaced. */
#include "reuse.h"

#include "libraries/signature.h"
#include "recorder.h"
#include "watchdog.h"

#include <link.h>
#include <stdlib.h>

static const char lasting_calls[] = "*@(SetLimit|Reset|Set*Flags|CtxCreate|CtxDestroy|Set@(Cache|SharedMem)"
                                    "Config|HostRegister|PeerAccess|Pool|"
                                    "MemAddress|Array|Malloc3D|Capture|Graph|llocAsync|Ipc)*";

static bool has_called, has_initialised, has_lasting_call;
static ReuseRelease *own_release;

static struct {
    char *start, *copy;
    size_t size;
} pristine;

void reuse_note_call(Api api, const char *name) {
    if (pristine.copy) {
        has_called = true;
        has_initialised |= api == API_RUNTIME || strcmp(name, "cuInit") == 0;
        has_lasting_call = has_lasting_call || name_matches(name, lasting_calls);
    }
}

/* The loader has made the start of that segment read-only. */
static int find_own_data(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    uintptr_t own = (uintptr_t)&pristine, start = 0, end = 0, sealed = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        uintptr_t first = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && own - first < part->p_memsz) {
            start = first;
            end = first + part->p_memsz;
        }
        sealed = part->p_type == PT_GNU_RELRO ? first + part->p_memsz : sealed;
    }
    if (end) {
        start = sealed > start ? sealed : start;
        pristine.start = (char *)start;
        pristine.size = end - start;
    }
    return end != 0;
}

static void begin(void) {
    if (pristine.copy) {
        watchdog_stop();
        memcpy(pristine.start, pristine.copy, pristine.size);
        launches_start_clock();
    } else if (dl_iterate_phdr(find_own_data, NULL) && (pristine.copy = malloc(pristine.size))) {
        memcpy(pristine.copy, pristine.start, pristine.size);
    }
}

static void note_exit(int status) {
    if (has_called) {
        recorder_note_exit(status, NULL);
    }
}

static bool was_helped(void) {
    return has_called && !has_initialised;
}

static bool has_left_traces(void) {
    return has_lasting_call || !pristine.copy;
}

static bool stays(Allocation *allocation) {
    return !allocation->freed && !own_release(allocation->address);
}

/* The releases are recorded too, and must not change the ledger that is being read. */
static bool end(ReuseRelease *release) {
    Ledger left = *recorder_allocations();
    *recorder_allocations() = (Ledger){0};
    own_release = release;
    return !ledger_search(&left, 0, UINT64_MAX, stays);
}

__attribute__((visibility("default")))
const Reuse cured_reuse = {begin, note_exit, was_helped, has_left_traces, end};
