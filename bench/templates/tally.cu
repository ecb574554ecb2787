#include <cstdio>

__global__ void tally(int *count) {
$additions}

__global__ void use(const int *count, int *out) { out[*count == $total ? 1L << 36 : 0] = 1; }

int main() {
    int *count, *out;
    cudaMalloc(&count, sizeof *count);
    cudaMalloc(&out, sizeof *out);
    cudaMemset(count, 0, sizeof *count);
    tally<<<1, 1>>>(count);
    use<<<1, 1>>>(count, out);
    cudaError_t error = cudaDeviceSynchronize();
    puts(cudaGetErrorString(error));
    return error != cudaSuccess;
}
