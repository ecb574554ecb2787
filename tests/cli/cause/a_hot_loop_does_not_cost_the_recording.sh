#!/bin/bash
# With its loops watched, the run would pass its time limit.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/main.cu <<'END'
#include <cstdio>
#include <cstring>
int main(int, char **argv) {
    unsigned odd = 0, mask = strlen(argv[0]) > 1;
    for (unsigned row = 0; row < 40000; row++)
        for (unsigned column = 0; column < 40000; column++) odd ^= (row ^ column ^ (row >> 3)) & mask;
    size_t bytes = strlen(argv[1]) + odd;
    char *device;
    cudaMalloc(&device, 4);
    puts(cudaGetErrorString(cudaMemset(device, 0, bytes)));
}
END
expect 0 "$CURED" --gpu=sm_90 --error=invalid-value --timeout=5 --build='nvcc -O3 -arch=sm_90 main.cu -o app' \
    --run='./app seventeen-letters' -o out project
lacks out/repro/main.cu 40000
has out/repro/main.cu 17
