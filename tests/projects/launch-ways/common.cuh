// Each program has `plan` write one wild index, faults on it in `gather`, and then launches `tally`.
#pragma once
#include <cstdio>

__global__ void plan(int *slots) { slots[threadIdx.x] = threadIdx.x == 5 ? 900000000 : threadIdx.x; }

__global__ void tally(float *values) { values[threadIdx.x] += 1; }

template <class T> T *zeros(size_t count) {
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}

inline int finish(float *values) {
    tally<<<1, 32>>>(values);
    cudaError_t status = cudaDeviceSynchronize();
    puts(cudaGetErrorString(status));
    return status != cudaSuccess;
}
