#!/bin/bash
# An allocation of no bytes succeeds, and gives a null pointer. The mistake is in its size.
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/main.cu <<'CU'
#include <cstdio>
struct Buffer {
    float *data;
    explicit Buffer(size_t count) { cudaMalloc(&data, count * sizeof(float)); }
    operator float *() { return data; }
};
int main(int count, char **) {
    int rows = 20, columns = 3, held = count + 2;
    Buffer sums(rows);
    Buffer partial(rows * (columns - held));
    cudaMemset(sums.data, 0, rows * sizeof(float));
    cudaError_t error = cudaMemcpy(sums.data, partial.data, rows * sizeof(float), cudaMemcpyDeviceToDevice);
    puts(cudaGetErrorString(error));
    return error != cudaSuccess;
}
CU
expect 0 "$CURED" --gpu="$GPU" --build='nvcc -arch=sm_90 main.cu -o app' project
has cured-out/repro 'columns - held'

# So it is where an operator gives the pointer.
sed -i 's/partial.data/(count ? partial : sums)/' project/main.cu
expect 0 "$CURED" --gpu="$GPU" --build='nvcc -arch=sm_90 main.cu -o app' -o converted project
has converted/repro 'columns - held'
has converted/repro 'cudaMalloc\(.*\* sizeof\(float\)'
