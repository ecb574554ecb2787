/* A runtime reports its calls through the driver, which all its copies share. */
#include "oracles/injected/model/runtime/runtime.h"
#include "tests/emulated_gpu/api/reported_call.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const CallReporter *reporter(void) {
    static const CallReporter *_Atomic found;
    if (!found) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW);
        found = driver ? dlsym(driver, CALL_REPORTER_SYMBOL) : NULL;
    }
    if (!found) {
        fputs("this program was linked for the emulated GPU; start it with tests/emulated_gpu/run\n", stderr);
        _Exit(125);
    }
    return found;
}

bool reported_call_begin(ReportedCall *call) {
    call->is_of_runtime = true;
    if (reporter()->begin(call)) {
        return true;
    }
    runtime_enter(call->name);
    runtime_leave(call->status); /* for cudaGetLastError */
    return false;
}

void reported_call_end(ReportedCall *call) {
    reporter()->end(call);
}
