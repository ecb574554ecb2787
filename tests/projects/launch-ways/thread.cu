#include <thread>
#include "common.cuh"

__global__ void gather(const int *slots, float *values) { values[threadIdx.x] = values[slots[threadIdx.x]]; }

int main() {
    int *slots = zeros<int>(32);
    float *values = zeros<float>(32);
    plan<<<1, 32>>>(slots);
    std::thread([=] { gather<<<1, 32>>>(slots, values); }).join();
    return finish(values);
}
