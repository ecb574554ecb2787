#!/bin/bash
# A flag that nvcc takes from a variable is in repro.sh, which cannot tell anything without a driver.
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/main.cu <<'CODE'
#include <cstdio>
__global__ void idle() {}
int main() {
    idle<<<1, 1>>>();
    puts(cudaGetErrorString(cudaGetLastError()));
}
CODE
expect 0 env NVCC_APPEND_FLAGS='-gencode arch=compute_80,code=sm_80' \
    "$CURED" --gpu=sm_90 --build='nvcc main.cu -o app' -j1 -o out project
has out/repro/repro.sh 'nvcc.* .*sm_80'
lacks out/repro/repro.sh NVCC_APPEND_FLAGS

if ! have_gpu; then
    expect 125 sh out/repro/repro.sh
    has log '^cannot tell'
fi
