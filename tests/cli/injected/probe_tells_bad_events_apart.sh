#!/bin/bash
# cudaEventElapsedTime has one error for several faults. The probe, fed by a stand-in for CUPTI, and the model
# give each the same reason.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/conformance/common.sh"

cat >cupti.c <<'C'
#include <stdint.h>
#include "oracles/injected/probe/cupti/callback.h"
static __typeof__(probe_callback) *callback;
int cuptiSubscribe(void **subscriber, __typeof__(probe_callback) *function) { return callback = function, 0; }
int cuptiEnableDomain(void) { return 0; }
static int tell(const char *name, const void *arguments, int result) {
    for (int leaving = 0; leaving < 2; leaving++)
        callback(0, CUPTI_DOMAIN_RUNTIME, 0, &(CuptiCall){leaving, name, arguments, &result});
    return result;
}
int cudaEventCreateWithFlags(void **event, unsigned flags) {
    *event = event;
    return tell("cudaEventCreateWithFlags_v3020", &(struct { void *event; unsigned flags; }){event, flags}, 0);
}
int cudaEventRecord(void *event, void *stream) { return tell("cudaEventRecord_v3020", (void *[]){event, stream}, 0); }
int cudaEventElapsedTime(float *time, void *start, void *end) {
    return tell("cudaEventElapsedTime_v3020", (void *[]){time, start, end}, 400);
}
C
cat >timing.c <<'C'
int cudaEventCreateWithFlags(void **, unsigned), cudaEventRecord(void *, void *);
int cudaEventElapsedTime(float *, void *, void *), InitializeInjection(void);
int main(int count, char **words) {
    void *start, *end;
    float time;
#ifdef PROBE
    InitializeInjection();
#endif
    cudaEventCreateWithFlags(&start, words[1][0] - '0');
    cudaEventCreateWithFlags(&end, 0);
    cudaEventRecord(start, 0);
    if (count > 2) cudaEventRecord(end, 0);
    return cudaEventElapsedTime(&time, start, words[1][1] ? (void *)&time : end) != 0;
}
C
cc -shared -fPIC -I"$ROOT" cupti.c -o libcupti.so
cc -DPROBE timing.c ./libcupti.so "$PARTS/libcured-probe.so" -o probed
"$PARTS/model/nvcc" timing.c -o model

# reason_is REASON FLAGS [recorded]
reason_is() {
    expect 1 preloaded CURED_CUPTI="$WORK" ./probed "${@:2}"
    equal "$(event error reason)" "$1"
    expect 1 modelled sm_90 ./model "${@:2}"
    equal "$(event error reason)" "$1"
}
reason_is 'event without timing' 2 recorded
reason_is 'unrecorded event' 2
reason_is 'unrecorded event' 0
expect 0 modelled sm_90 ./model 0 recorded
expect 1 preloaded CURED_CUPTI="$WORK" ./probed 2-and-a-stray-end recorded
equal "$(event error reason)" 'unknown event'
