#!/bin/bash
# A library or a linker fails after the call that gave it its PTX. The probe is told of such calls as CUPTI
# would, and has the model for the driver from which it gets the log.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/conformance/common.sh"

cat >cupti.c <<'C'
#include "oracles/injected/probe/cupti/callback.h"
__typeof__(probe_callback) *callback;
int cuptiSubscribe(void **subscriber, __typeof__(probe_callback) *function) { return callback = function, 0; }
int cuptiEnableDomain(void) { return 0; }
C
cat >calls.c <<'C'
#include <string.h>
#include "oracles/injected/probe/cupti/callback.h"
#define PTX(body) ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry entry() { " body " }\n"
extern __typeof__(probe_callback) *callback;
int InitializeInjection(void), cuInit(int), cuCtxGetCurrent(void **);
static void tell(const char *name, int result, void *const *arguments) {
    for (int leaving = 0; leaving < 2; leaving++)
        callback(0, name[2] == 'd' ? CUPTI_DOMAIN_RUNTIME : CUPTI_DOMAIN_DRIVER, 0,
                 &(CuptiCall){leaving, name, arguments, &result});
}
int main(void) {
    void *first = &first, *second = &second, *linker = &linker, *context;
    char text[] = PTX("frobnicate;");
    InitializeInjection();
    cuInit(0);
    tell("cudaLibraryLoadData_v12060", 0, (void *[]){&first, text});
    tell("cudaLibraryLoadData_v12060", 0, (void *[]){&second, PTX("quibble;")});
    tell("cuLinkAddData_v2", 0, (void *[]){linker, (void *)1, "one and more", (void *)3});
    tell("cuLinkAddData_v2", 0, (void *[]){linker, (void *)0, "\177ELF", (void *)4});
    tell("cuLinkAddFile_v2", 0, (void *[]){linker, (void *)1, "two.ptx"});
    memset(text, 0, sizeof text);
    tell("cudaLibraryGetKernelCount_v12060", 218, (void *[]){0, second});
    tell("cudaLibraryGetKernel_v12060", 218, (void *[]){0, first, "entry"});
    tell("cudaLibraryUnload_v12060", 0, (void *[]){first});
    tell("cuKernelGetFunction", 218, (void *[]){0, 0});
    tell("cuLinkComplete", 999, (void *[]){linker});
    return cuCtxGetCurrent(&context) || context;
}
C
printf two >two.ptx
cc -shared -fPIC -I"$ROOT" cupti.c -o libcupti.so
cc -I"$ROOT" calls.c ./libcupti.so "$PARTS/libcured-probe.so" "$PARTS/model/libcuda.so" -o calls
expect 0 modelled sm_90 CURED_CUPTI="$WORK" ./calls

# member_of CALL MEMBER
member_of() {
    grep -m1 "\"call\":\"$1\"" events >event.json
    field event.json "$2"
}
for case in cudaLibraryGetKernelCount:quibble cudaLibraryGetKernel:frobnicate cuKernelGetFunction:quibble; do
    member_of "${case%:*}" payload >value
    has value "${case#*:};"
    member_of "${case%:*}" log >value
    has value "known instruction: '${case#*:}'"
done
equal "$(member_of cuLinkComplete inputs)" '["one", "two"]'
