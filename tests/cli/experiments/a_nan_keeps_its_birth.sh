#!/bin/bash
# Zeros in the place of the project's data would give these kernels another NaN, which their fixes do not mend.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# reduce NAME [FIRST]: the kernel `work` comes from the input, and is launched after FIRST.
reduce() {
    mkdir "$1"
    cat - >"$1/main.cu" <<<"#include <stdio.h>
$(cat)
int main() {
    float level[32], width[32], got[32], *in, *by, *out;
    for (int i = 0; i < 32; i++) level[i] = i == 25 ? -200 : 1 + i, width[i] = 2;
    cudaMalloc(&in, sizeof level);
    cudaMalloc(&by, sizeof width);
    cudaMalloc(&out, sizeof got);
    cudaMemcpy(in, level, sizeof level, cudaMemcpyHostToDevice);
    cudaMemcpy(by, width, sizeof width, cudaMemcpyHostToDevice);
    ${2:-}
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
    float slope = (width[i] - level[i] * level[i] / 2000) / width[i];
    out[i] = sqrtf(slope);
}
CODE
has passage-out/repro/main.cu 'width_i = 2.f, level_i = -200.f'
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

# The negative number is made in another function, where the fix lies.
reduce earlier <<'CODE'
__device__ float depth_of(float level, float width) { return level / width; }
__device__ float flow_of(float depth) { return 3 * sqrtf(depth); }
__global__ void work(float *out, const float *level, const float *width) {
    out[threadIdx.x] = flow_of(depth_of(level[threadIdx.x], width[threadIdx.x]));
}
CODE
mends earlier 's|/ width|/ -width|'

# Or in an earlier launch, with data that must stay in its place.
reduce launch 'drain<<<1, 32>>>(in, by);' <<'CODE'
__global__ void drain(float *level, float *width) { level[threadIdx.x] -= width[threadIdx.x] / 4; }
struct Cells { float *level, *width; };
__device__ float flow_of(Cells cells, int i) { return sqrtf(cells.level[i]) / cells.width[i]; }
__global__ void work(float *out, float *level, float *width) { out[threadIdx.x] = flow_of({level, width}, threadIdx.x); }
CODE
mends launch 's|-= \(.*\) / 4|+= 400 * \1|'

# A change of the loop's test mends this wrong result, but the fix skips a turn, and the check cannot be replaced.
mkdir masked
cat >masked/main.cu <<'CODE'
#include <stdio.h>
__global__ void work(float *sum, const float *x, int n) {
    __shared__ float weight[4];
    for (int i = 0; i < 4; i++) weight[i] = i < n;
    for (int i = 0; i < 4; i++) *sum += weight[i] * x[i];
}
int main() {
    float *x;
    cudaMallocManaged(&x, 5 * sizeof(float));
    x[0] = 2, x[1] = 3, x[2] = 7, x[3] = INFINITY, x[4] = 0;
    work<<<1, 1>>>(x + 4, x, 3);
    cudaDeviceSynchronize();
    if (x[4] != 12) {
        printf("mismatch: %g\n", x[4]);
        return 1;
    }
}
CODE
expect 0 "$CURED" --error=wrong-result --build='nvcc -arch=sm_90 main.cu -o app' --run=./app -o masked-out masked
equal "$(field masked-out/result.json error)" cudaErrorAssert
has masked-out/result.json 'passes with a change of'
mends masked 's|weight\[i\] \* x\[i\]|i < n ? & : 0|'
