#!/bin/bash
# An error that the program copes with is no failure; the first that it never looks at is.
. "$(dirname "$0")/../../lib.sh"

cat >main.cu <<'CODE'
__global__ void fill() {}
int main(int count, char **) {
    void *buffer;
    if (cudaMalloc(&buffer, 1ull << 46) != cudaSuccess) {
        cudaGetLastError();
        cudaMalloc(&buffer, 1024);
    }
    fill<<<1,
           count == 1 ? 32 : 2048>>>();
}
CODE
options=(--gpu=sm_90 --build='nvcc -arch=sm_90 main.cu -o app')

expect 0 "$CURED" check "${options[@]}" --run=./app .
expect 1 "$CURED" check "${options[@]}" --run='./app large' .
has log 'kernel +fill'
has log '2048 is over the limit of 1024 for threads per block'
lacks log 'cudaMalloc'

# Nor is it blamed for a later exit, even if the program told of it.
cat >main.cu <<'CODE'
#include <cstdio>
int main(int count, char **) {
    void *pool;
    static char host[4096];
    cudaError_t error = cudaMalloc(&pool, 1ull << 46);
    if (error) { printf("note: %s\n", cudaGetErrorString(error)); cudaMalloc(&pool, 1024); }
    if (count > 1) return 3;
    if (cudaMemcpy(pool, host, sizeof host, cudaMemcpyHostToDevice)) return 1;
}
CODE
expect 1 "$CURED" check "${options[@]}" --run=./app --json .
has log '"call": "cudaMemcpy"'
expect 1 "$CURED" check "${options[@]}" --run='./app without-input' --json .
has log '"wrong-result"'
