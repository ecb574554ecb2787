#include "common.cuh"

__global__ void gather(const int *slots, float *values) { values[threadIdx.x] = values[slots[threadIdx.x]]; }

int main() {
    int *slots;
    float *values;
    cudaMallocAsync(&slots, 128, 0);
    cudaMallocAsync(&values, 128, 0);
    plan<<<1, 32>>>(slots);
    gather<<<1, 32>>>(slots, values);
    return finish(values);
}
