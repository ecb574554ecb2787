#!/bin/bash
# Where the repairs lie in a few statements of one thread, the reproducer has only those, with recorded operands.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# reduce NAME RIGHT: the kernel `work`, from the input, is to give RIGHT for each element.
reduce() {
    mkdir "$1"
    cat - >"$1/main.cu" <<<"#include <stdio.h>
$(cat)
int main() {
    int *in, *out, n = 22;
    cudaMallocManaged(&in, 4 * sizeof(int));
    cudaMallocManaged(&out, 4 * sizeof(int));
    for (int i = 0; i < 4; i++) in[i] = 13 + 77 * i;
    work<<<1, 4>>>(out, in, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < 4; i++) {
        if (out[i] != ($2)) {
            printf(\"mismatch at %d\\n\", i);
            return 1;
        }
    }
}"
    stop_before_any_cut "$1-out" "$CURED" --error=wrong-result --build='nvcc -arch=sm_90 main.cu -o app' --run=./app "$1"
    expect 0 "$CURED" resume "$1-out"
    has "$1-out/repro/main.cu" 'work<<<1, 1>>>\(\)'
    lacks "$1-out/repro" 'cudaMalloc|mismatch|secret'
    expect 1 sh "$1-out/repro/repro.sh"
}

# mends NAME EDIT: another spelling of the fix does too.
mends() {
    sed -i "$2" "$1-out/repro/main.cu"
    expect 0 sh "$1-out/repro/repro.sh"
}

reduce template 'in[i] * 100 / n + 3' <<'CODE'
#define SCALE 100
template <class T, int N> __device__ T part(T a, T b) { return a / /* secret */ b * SCALE + N; }
__global__ void work(int *out, const int *in, int n) { out[threadIdx.x] = part<int, 3>(in[threadIdx.x], n); }
CODE
expect 0 "$CURED" verify template-out
equal "$(field template-out/result.json origin.line)" 10
equal "$(field template-out/result.json before.lines)" 18
mends template 's|a / b \* SCALE|SCALE * a / b|'

reduce narrow 'in[i] + 2 * n' <<'CODE'
__global__ void work(int *out, const int *in, int n) {
    int2 step = {n, 2};
    unsigned char level = in[threadIdx.x];
    if (step.x > 0) level += step.x * step.y;
    out[threadIdx.x] = level;
}
CODE
has narrow-out/repro/main.cu 'level \+= step.x \* step.y'
mends narrow 's|unsigned char level|short level|'

reduce order 'in[i] * in[i] + n' <<'CODE'
__global__ void work(int *out, const int *in, int n) {
    int x = in[threadIdx.x], square;
    x += n;
    square = x * x;
    out[threadIdx.x] = square + x - in[threadIdx.x];
}
CODE
mends order '/x += n;/d'

reduce digits 'in[i] * 1000 / n + 7' <<'CODE'
__global__ void work(int *out, const int *in, int n) {
    float share = in[threadIdx.x] / n;
    out[threadIdx.x] = share * 1000 + 7;
}
CODE
mends digits 's|/ n;|/ (n + 1e-5f);|'
