#include <cstdio>

int step0(int size) { return size + 1; }
${steps}
int main() {
    static char host[${length}];
    void *device;
    cudaMalloc(&device, ${last});
    cudaError_t status = cudaMemcpy(device, host, step${last}(0), cudaMemcpyHostToDevice);
    std::puts(cudaGetErrorString(status));
    return status != cudaSuccess;
}
