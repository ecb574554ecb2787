#!/bin/bash
# The build that watches the kernels' values compiles, and where none gives a NaN, cured says what to do.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/played_gpu.sh"

cat >main.cu <<'CODE'
#include <cstdio>
template <class T> __host__ __device__ T ratio(T a, T b) { return a / b; }
struct Pair { float x, y; };
__global__ void scale(float *v, Pair *pairs, double gain) {
    __shared__ volatile float sum;
    float4 quad = make_float4(v[0] * 2, 1, 1, 1);
    sum += ratio(quad.x, pairs->y) * gain;
    v[0] = sum;
}
int main() {
    float *v, loss;
    cudaMalloc(&v, 64);
    scale<<<1, 1>>>(v, (Pair *)v, 2);
    cudaMemcpy(&loss, v, 4, cudaMemcpyDeviceToHost);
    printf("loss %f\n", loss);
}
CODE
mkdir project
mv main.cu project
options=(--error=nan --build="$PLAYED_NVCC -Werror all-warnings main.cu -o app" project)

play_gpu 0x7fffffff
expect 1 "$CURED" check "${options[@]}"
has log 'nan: loss nan'
has log "passes through none of the project's kernels"
expect 2 "$CURED" -o out "${options[@]}"
has log 'error=wrong-result --match'

play_gpu 0
expect 0 "$CURED" check "${options[@]}"
