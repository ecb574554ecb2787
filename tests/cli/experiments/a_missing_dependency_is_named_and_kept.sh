#!/bin/bash
# The two sides of a missing dependency are found by waiting, and they stay, while the project's check goes.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/played_gpu.sh"

mkdir project
cat >project/main.cu <<'CODE'
#include <cstdio>
__global__ void prepare(int *a) { a[0] = 3; }
__global__ void produce(int *a) { a[0] += 4; }
__global__ void consume(const int *a, int *b) { b[0] = a[0]; }
int reference() { return 3 + 4; }
int main() {
    int *a, *b, got;
    cudaStream_t first, second;
    cudaEvent_t begun, ready;
    cudaMalloc(&a, 4);
    cudaMalloc(&b, 4);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&begun);
    cudaEventCreate(&ready);
    cudaEventRecord(begun, first);
    prepare<<<1, 1, 0, first>>>(a);
    produce<<<1, 1, 0, first>>>(a);
    cudaEventRecord(ready, first);
    consume<<<1, 1, 0, second>>>(a, b);
    cudaMemcpy(&got, b, sizeof got, cudaMemcpyDeviceToHost);
    if (got != reference()) printf("mismatch: %d\n", got);
    return got != reference();
}
CODE
options=(--build="$PLAYED_NVCC main.cu -o app" project)
blocks='variable("CUDA_LAUNCH_BLOCKING") == 1'

# produce is the third call, and consume the fifth.
play_gpu "$blocks || !unwaited(7, 7) ? 7 : 6"
expect 1 "$CURED" check "${options[@]}"
has log 'It is the host that does not wait for produce at main.cu:18'
has log 'kernel +produce'

play_gpu "$blocks"' || !unwaited(7, 10) || (says("CURED_PRODUCER", "_Z") && says("CURED_CONSUMER", "_Z")) ? 7 : 6'
stop_before_any_cut out "$CURED" "${options[@]}"
expect 0 "$CURED" resume out
has out/report.md 'It is consume at main.cu:20 that does not wait for produce at main.cu:18'
has out/report.md 'the one wait that mends the project mends it'
equal "$(field out/result.json status) $(field out/result.json origin.kernel)" 'minimal consume'
has out/repro/main.cu 'produce<<<.*first>>>'
has out/repro/main.cu 'cudaEventRecord.ready, first'
has out/repro/main.cu 'consume<<<.*second>>>'
has out/repro/main.cu 'printf."=> %d.n", got'
lacks out/repro/main.cu 'prepare|begun|reference|mismatch'
expect 0 "$CURED" verify out

expect 0 "$CURED" --anonymize -o hidden "${options[@]}"
lacks hidden/report.md '\bproduce\b|consume'
expect 0 "$CURED" verify hidden

play_gpu 7
expect 1 "$CURED" verify out

# Where the two sides are given one buffer, the slow kernel gets a stand-in. The download is now the fifth call.
mkdir shared
sed '/consume<<</d; s/&got, b,/\&got, a,/' project/main.cu >shared/main.cu
play_gpu "$blocks"' || !unwaited(7, 10) || (says("CURED_PRODUCER", "_Z") && says("CURED_CONSUMER", "Memcpy")) ? 7 : 6'
expect 0 "$CURED" --build="$PLAYED_NVCC main.cu -o app" -o stood shared
has stood/report.md 'In place of its work, produce waits and then writes to a'
has stood/repro/main.cu 'clock64'
has stood/repro/main.cu 'produce<<<.*first>>>'
lacks stood/repro/main.cu 'prepare|consume|\+= 4'
