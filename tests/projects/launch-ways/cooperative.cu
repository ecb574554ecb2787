#include <cooperative_groups.h>
#include "common.cuh"

__global__ void plan_together(int *slots) {
    if (blockIdx.x == 1) slots[32 + threadIdx.x] = threadIdx.x == 5 ? 900000000 : threadIdx.x;
    cooperative_groups::this_grid().sync();
    if (blockIdx.x == 0) slots[threadIdx.x] = slots[32 + threadIdx.x];
}

__global__ void gather(const int *slots, float *values) { values[threadIdx.x] = values[slots[threadIdx.x]]; }

int main() {
    int *slots = zeros<int>(64);
    float *values = zeros<float>(32);
    void *arguments[] = {&slots};
    cudaLaunchCooperativeKernel((void *)plan_together, 2, 32, arguments);
    gather<<<1, 32>>>(slots, values);
    return finish(values);
}
