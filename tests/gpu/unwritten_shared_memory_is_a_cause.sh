#!/bin/bash
# No tool sees a read of shared memory that nothing wrote, but filling that memory changes the result.
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project
cat >project/main.cu <<'CU'
#include <cstdio>
__global__ void smallest(int *out, int valid) {
    __shared__ int values[64];
    if (threadIdx.x < valid) values[threadIdx.x] = 7 + threadIdx.x;
    __syncthreads();
    int least = values[0];
    for (int i = 1; i < 64; i++) least = min(least, values[i]);
    *out = least;
}
int main() {
    int *out, got;
    cudaMalloc(&out, sizeof got);
    smallest<<<1, 64>>>(out, 40);
    cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
    if (got != 7) printf("mismatch: %d\n", got);
    return got != 7;
}
CU
expect 1 "$CURED" check --build='nvcc -arch=native main.cu -o app' project
has log 'a pattern in fresh device memory: fails with another result'
has log 'why .*nothing wrote'
