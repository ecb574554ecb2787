#include <cstdio>
__global__ void scan(const int *in, int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = in[threadIdx.x];
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
__global__ void finish(const int *in, int *out) { out[0] = in[0] + 7; }
__global__ void tidy(int *spare) { spare[0] = 0; }
int main() {
    int *in, *middle, *out, *spare, got;
    cudaMalloc(&in, 256);
    cudaMalloc(&middle, 256);
    cudaMalloc(&out, 4);
    cudaMalloc(&spare, 4);
    cudaMemset(in, 0, 256);
    scan<<<1, 64>>>(in, middle);
    finish<<<1, 1>>>(middle, out);
    tidy<<<1, 1>>>(spare);
    cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
    if (got != 7) {
        printf("mismatch: %d\n", got);
        return 1;
    }
}
