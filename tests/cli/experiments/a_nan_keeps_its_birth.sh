#!/bin/bash
# Zeros in the place of the project's data would give these kernels another NaN, which their fixes do not mend.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# reduce NAME: the kernel `work` comes from the input.
reduce() {
    mkdir "$1"
    cat - >"$1/main.cu" <<<"#include <stdio.h>
$(cat)
int main() {
    float level[32], width[32], got[32], *in, *by, *out;
    for (int i = 0; i < 32; i++) level[i] = i == 5 ? -200 : 1 + i, width[i] = 2;
    cudaMalloc(&in, sizeof level);
    cudaMalloc(&by, sizeof width);
    cudaMalloc(&out, sizeof got);
    cudaMemcpy(in, level, sizeof level, cudaMemcpyHostToDevice);
    cudaMemcpy(by, width, sizeof width, cudaMemcpyHostToDevice);
    work<<<1, 32>>>(out, in, by);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 32; i++) printf(\"%g\\n\", got[i]);
}"
    expect 0 "$CURED" --error=nan --build='nvcc -arch=sm_90 main.cu -o app' --run=./app -o "$1-out" "$1"
    equal "$(field "$1-out/result.json" error)" cudaErrorAssert
    expect 1 sh "$1-out/repro/repro.sh"
}

mends() {
    sed -i "$2" "$1"-out/repro/*.cu
    expect 0 sh "$1-out/repro/repro.sh"
}

reduce passage <<'CODE'
__global__ void work(float *out, const float *level, const float *width) {
    int i = threadIdx.x;
    float slope = level[i] / width[i];
    out[i] = sqrtf(slope);
}
CODE
has passage-out/repro 'level_i = -200.f, width_i = 2.f'
lacks passage-out/repro/main.cu cudaMalloc
mends passage 's|sqrtf(slope)|sqrtf(fabsf(slope))|'

# The zero comes of an underflow before a barrier, so no passage holds all that matters.
reduce replay <<'CODE'
__global__ void work(float *out, const float *level, const float *width) {
    __shared__ float weights[32];
    int i = threadIdx.x;
    weights[i] = expf(2 * level[i] / width[i]);
    __syncthreads();
    out[i] = weights[i] / (weights[i] * 3);
}
CODE
has replay-out/repro '__shared__'
mends replay 's|expf(2 \* level|expf(0 * level|'
