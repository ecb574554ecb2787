#!/bin/bash
# A copy that is too long for its destination keeps both numbers, and a source that is long enough.
. "$(dirname "$0")/../../lib.sh"

mkdir project
echo 'nvcc m.cpp -o app' >project/build.sh
cat >project/m.cpp <<'END'
#include <cuda_runtime.h>
#include <stdio.h>
int main() {
    void *p;
    char h[64];
    cudaMalloc(&p, 16);
    cudaError_t e = cudaMemcpy(p, h, 64, cudaMemcpyHostToDevice);
    puts(cudaGetErrorString(e));
    return e;
}
END
expect 0 "$CURED" --gpu=sm_90 project
has cured-out/repro 'char h\[64\]'
has cured-out/repro 'cudaMalloc\(&p, 16\)'
has cured-out/repro 'cudaMemcpy\(p, h, 64,'
