#!/bin/bash
# A snapshot leads from a fault to the element behind it and the kernel that wrote that, and its replay is reduced.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

mkdir project
cat >project/main.cu <<'CODE'
#include <cstdio>
__global__ void number(int *rows) { rows[threadIdx.x] = threadIdx.x == 5 ? 1 << 28 : threadIdx.x; }
__global__ void gather(const int *rows, int *out) { out[rows[threadIdx.x]] = 1; }
int main() {
    int *rows, *out;
    cudaMalloc(&rows, 128);
    cudaMalloc(&out, 128);
    number<<<1, 32>>>(rows);
    gather<<<1, 32>>>(rows, out);
    cudaError_t error = cudaDeviceSynchronize();
    printf("the whole program: %s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
CODE
build='nvcc -arch=sm_90 main.cu -o app'

expect 1 "$CURED" check --build="$build" project
has log 'Invalid __global__ write, out of bounds'
has log 'Element 5 of the first argument is 268435456, which number wrote'

expect 0 "$CURED" --error=illegal-address --build="$build" project
has log 'verified with Emulated H100'
has cured-out/repro '__global__ void gather'
lacks cured-out/repro 'the whole program'

# Of the launches at one place, the one that faults is shown.
sed -i 's|gather<<<1, 32>>>|for (int n = 1; n < 9; n++) gather<<<1, n>>>|' project/main.cu
expect 1 "$CURED" check --build="$build" project
has log 'grid 1x1x1, block 6x1x1'

# A replay has its macros written out, so its assertion has another text.
sed -i 's|^#include <cstdio>|&\n#include <cassert>\n#define ROWS 32|; s|{ out\[rows|{ assert(rows[threadIdx.x] < ROWS); out[rows|' project/main.cu
stop_before_any_cut asserted "$CURED" --error=assert --build="$build" project
has asserted/repro 'assert\(rows\[threadIdx.x\] < 32\)'
lacks asserted/repro 'the whole program'
