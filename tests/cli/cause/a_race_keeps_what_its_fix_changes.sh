#!/bin/bash
# The same two statements can race for many reasons, and the project's fix mends only one.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# On zeros the two writes would store the same, which is no race to racecheck.
cat >carve.cu <<'CODE'
__global__ void stage(const float *in, const float *taps, int halo) {
    extern __shared__ float window[];
    float *weights = window + halo;
    window[threadIdx.x] = in[threadIdx.x];
    weights[threadIdx.x] = taps[threadIdx.x];
}
int main() {
    float host[128], *data;
    for (int i = 0; i < 128; i++) host[i] = i + 1;
    cudaMalloc(&data, sizeof host);
    cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
    stage<<<1, 64, 1024>>>(data, data + 64, 32);
    cudaDeviceSynchronize();
}
CODE
expect 0 "$CURED" --error=race -o carved carve.cu
lacks log 'cannot be replayed'
lacks carved/repro 'host\[128\]'
sed -i 's/window + \(halo\|32\)/window + 64/' carved/repro/*.cu
expect 1 "$CURED" verify carved

# The place comes from a helper, and a test on the data lets the threads in. What they store is no part of it.
cat >slots.cu <<'CODE'
constexpr int Warps = 2;
__device__ int warp() { return threadIdx.x >> 5; }
__device__ float publish(float value, float gain) {
    __shared__ float partial[Warps];
    if (threadIdx.x == 0) partial[warp()] = value;
    return partial[warp()];
}
__global__ void total(const int *rows, float *out, float scale) {
    if (threadIdx.y < rows[0]) out[threadIdx.y] = publish(threadIdx.y + 1, scale * 77);
}
int main() {
    int two = 2, *rows;
    float *out;
    cudaMalloc(&rows, 4);
    cudaMalloc(&out, 8);
    cudaMemcpy(rows, &two, 4, cudaMemcpyHostToDevice);
    total<<<1, dim3(32, 2)>>>(rows, out, 3);
    cudaDeviceSynchronize();
}
CODE
expect 0 "$CURED" --error=race -o slots slots.cu
lacks log 'cannot be replayed'
lacks slots/repro '77'
has slots/repro 'threadIdx.x >> 5'
has slots/repro 'threadIdx.x == 0'
has slots/repro 'Warps = 2'
