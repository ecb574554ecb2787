#!/bin/bash
# An error that the program copes with is no failure; the first that it never looks at is.
. "$(dirname "$0")/../lib.sh"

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
