#include <cooperative_groups.h>
#include "common.cuh"

__global__ void gather(const int *slots, float *values) {
    values[threadIdx.x] = 1;
    cooperative_groups::this_grid().sync();
    values[threadIdx.x] = values[slots[threadIdx.x]];
}

int main() {
    int *slots = zeros<int>(32);
    float *values = zeros<float>(32);
    plan<<<1, 32>>>(slots);
    void *arguments[] = {&slots, &values};
    cudaLaunchCooperativeKernel((void *)gather, 4, 32, arguments);
    return finish(values);
}
