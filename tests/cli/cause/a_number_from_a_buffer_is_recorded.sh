#!/bin/bash
# A macro reads a byte through a pointer that the tracing loses. The restated cause has the byte's value.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/a.cu <<'END'
#include <cstdio>
#define READ_BYTE(at) (*(at)++)
static int read_rows(unsigned char **image) {
    int header = (int)READ_BYTE(*image);
    return header >> 4;
}
int main() {
    unsigned char file[] = {0x51, 0}, *cursor = file;
    int rows = read_rows(&cursor);
    char *plane;
    cudaMalloc(&plane, 4096);
    if (cudaError_t error = cudaMemset(plane, 0, rows * 1024)) return puts(cudaGetErrorString(error)), 1;
}
END
expect 0 "$CURED" --gpu="$GPU" --build='nvcc a.cu -o app' -o out project
has out/repro 'header = 81'
lacks out/repro 'READ_BYTE|cursor'
