#include "common.cuh"

__global__ void gather(const int *slots, float *values) {
    if (slots[threadIdx.x] >= 32) __trap();
    values[threadIdx.x] = values[slots[threadIdx.x]];
}

int main() {
    int *slots = zeros<int>(32);
    float *values = zeros<float>(32);
    plan<<<1, 32>>>(slots);
    gather<<<1, 32>>>(slots, values);
    return finish(values);
}
