#include <cstdio>

#include "kernels.cuh"

static int squared(int value) { return value * value; }

int main() {
    float *data = nullptr;
    cudaMalloc(&data, 4096 * sizeof(float));
    fill<<<4, 256>>>(data, 1.0f);
    scale<<<1, squared(40)>>>(data, 2.0f);
    cudaDeviceSynchronize();
    std::puts("done");
    return 0;
}
