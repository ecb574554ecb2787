#!/bin/bash
# The probe is told of calls as CUPTI would, with the structures of the toolkit's own headers.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/conformance/common.sh"

cat >cupti.c <<'C'
#include "oracles/injected/probe/cupti/callback.h"
__typeof__(probe_callback) *callback;
int cuptiSubscribe(void **subscriber, __typeof__(probe_callback) *function) { return callback = function, 0; }
int cuptiEnableDomain(void) { return 0; }
C
cat >calls.c <<'C'
#include <cuda.h>
#include <driver_types.h>
#include <texture_types.h>
#include "oracles/injected/probe/cupti/callback.h"
#define TELL(name, result, ...) tell(name, result, (void *[]){__VA_ARGS__})
#define N(number) ((void *)(number))
extern __typeof__(probe_callback) *callback;
int InitializeInjection(void);
static void tell(const char *name, int result, void *const *arguments) {
    for (int leaving = 0; leaving < 2; leaving++)
        callback(0, name[2] == 'd' ? CUPTI_DOMAIN_RUNTIME : CUPTI_DOMAIN_DRIVER, 0,
                 &(CuptiCall){leaving, name, arguments, &result});
}
int main(void) {
    char *first = N(0x700000000000), *second = N(0x710000000000), host[64];
    InitializeInjection();
    TELL("cudaDeviceSetLimit_v3020", 0, N(cudaLimitMallocHeapSize), N(12345));
    TELL("cudaMalloc_v3020", 0, &first, N(4096));
    TELL("cudaMalloc_v3020", 0, &second, N(64));
    for (long at = 0; at < 48; at += 16)
        TELL("cudaMemcpy_v3020", 0, first + at, host, N(16), N(cudaMemcpyHostToDevice));
    TELL("cudaMemcpy_v3020", 0, second, first, N(64), N(cudaMemcpyDeviceToDevice));
    for (int again = 0; again < 5000; again++)
        TELL("cudaMemcpy_v3020", 0, host, second, N(64), N(cudaMemcpyDeviceToHost));
    TELL("cudaMemset_v3020", 1, first + 16384, 0, N(8));
    TELL("cudaMemcpy2D_v3020", 1, first, N(512), host, N(16), N(16), N(9), N(cudaMemcpyHostToDevice));
    struct cudaResourceDesc resource = {cudaResourceTypePitch2D, .res.pitch2D = {first, {32, 0, 0, 0, 2}, 20, 15, 80}};
    TELL("cudaCreateTextureObject_v5000", 1, host, &resource, &(struct cudaTextureDesc){.normalizedCoords = 1}, 0);
    struct cudaMemcpy3DParms copy = {.srcPtr = {host, 3}, .dstPtr = {second, 4, 5, 6}, .extent = {7, 8, 9}, .kind = 1};
    TELL("cudaMemcpy3D_v3020", 1, &copy);
    TELL("cuMemcpy2D_v2", 1, &(CUDA_MEMCPY2D){.srcPitch = 2, .dstDevice = (CUdeviceptr)second, .dstPitch = 3, .Height = 4});
    TELL("cuMemcpy3D_v2", 1, &(CUDA_MEMCPY3D){.srcDevice = (CUdeviceptr)first, .dstDevice = (CUdeviceptr)second,
                                              .srcMemoryType = 2, .dstMemoryType = 1, .dstZ = 5, .Depth = 6});
    TELL("cudaMemcpyAsync_v3020", 1, first, N(1), N(8192), N(cudaMemcpyHostToDevice), 0);
    TELL("cuMemcpyHtoD_v2", 1, second, first + 8192, N(128));
    TELL("cudaFree_v3020", 0, second);
    TELL("cudaFreeAsync_v11020", 1, second, 0);
    return first[8];
}
C
cc -shared -fPIC -I"$ROOT" cupti.c -o libcupti.so
cc -I"$ROOT" -I"$(toolkit_of "$CURED_REAL_NVCC")/include" calls.c ./libcupti.so "$PARTS/libcured-probe.so" -o calls
expect 139 preloaded CURED_CUPTI="$WORK" ./calls

# failed CALL MEMBER...
failed() {
    grep -m1 "^{\"event\":\"error\"[^[]*\"call\":\"$1\"" events >event.json
    for member in "${@:2}"; do field event.json "$member"; done | paste -sd ' '
}
equal "$(failed cudaMemset given.0.into given.0.allocated.size heap.size)" "16384 4096 12345"
has events "^{\"event\":\"place\".*\"place\":$(failed cudaMemset given.0.allocated.place),\"stack\":.*/calls\""
equal "$(failed cudaMemcpy2D reason given.0.bytes)" "past the end of the allocation 4112"
equal "$(failed cudaMemcpy2D given.0.writes.0.size)" 48
equal "$(failed cudaFreeAsync given.0.released.call)" cudaFree
equal "$(failed cudaMemcpyAsync accesses.1)" "wild pointer"
equal "$(failed cuMemcpyHtoD given.1.role)" source
has event.json '"role":"source","bytes":128}'

equal "$(failed cudaCreateTextureObject reason limit.value given.0.bytes)" "texture pitch alignment 80 1200"
has event.json 'desc.f":2,.*width":20,.*height":15,.*pitchInBytes":80,.*normalizedCoords":1}'
equal "$(failed cudaMemcpy3D given.0.allocated.size)" 64
has event.json 'srcPtr.pitch":3,.*dstPtr.pitch":4,.*ysize":6,"p.extent.width":7,.*depth":9,"p.kind":1}'
equal "$(failed cuMemcpy2D given.0.allocated.size)" 64
has event.json 'srcPitch":2,.*dstPitch":3,.*Height":4}'
equal "$(failed cuMemcpy3D given.0.allocated.size given.1.allocated.size)" "64 4096"
has event.json 'srcMemoryType":2,.*dstZ":5,"pCopy.dstMemoryType":1,.*Depth":6}'

equal "$(grep -c '"event":"download"' events)" 1
equal "$(event download given.1.writes.0.order) $(event download given.1.writes.1.order)" "7 6"
equal "$(event signal given.0.into) $(event signal given.0.allocated.size)" "8 4096"
