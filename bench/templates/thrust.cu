#include <cstdio>
#include <cstdlib>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "pipeline.h"

__global__ void clamp${unit}(float *data, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        data[index] = fminf(data[index], 100.0f);
    }
}

void run_unit${unit}(Frame &frame) {
    clamp${unit}<<<(frame.size() + 255) / 256, 256>>>(frame.device, frame.size());
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) {
        std::fprintf(stderr, "clamping failed: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
    thrust::device_ptr<float> first(frame.device);
    thrust::device_vector<float> values(first, first + frame.size());
    ${algorithm};
    thrust::copy(values.begin(), values.end(), first);
}
