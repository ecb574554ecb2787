#include <cstdio>

#include "pipeline.h"

int main() {
    Frame frame;
    frame.samples.assign(1024, 1.0f);
    cudaMalloc(&frame.device, frame.size() * sizeof(float));
    cudaMemcpy(frame.device, frame.samples.data(), frame.size() * sizeof(float), cudaMemcpyHostToDevice);
${calls}
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) {
        std::fprintf(stderr, "pipeline failed: %s\n", cudaGetErrorString(status));
        return 1;
    }
    std::printf("checksum %g\n", frame.checksum);
    return 0;
}
