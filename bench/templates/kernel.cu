__device__ float shape${stage}(float value, int index) {
    float scaled = value * 0.${gain}f + ${bias}.0f;
    if (index % ${gain} == 0) {
        scaled -= 0.5f * value;
    }
    return fminf(scaled, 1000.0f);
}
__global__ void scale${unit}_${stage}(float *data, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= count) {
        return;
    }
    float sum = 0;
    for (int tap = 0; tap < ${gain}; tap++) {
        sum += shape${stage}(data[index], index + tap);
    }
    data[index] = sum / ${gain};
}
static void stage${stage}(Frame &frame) {
    const int threads = 32 * ${gain};
    const int blocks = (frame.size() + threads - 1) / threads;
    scale${unit}_${stage}<<<blocks, threads>>>(frame.device, frame.size());
    frame.checksum += blocks;
}
