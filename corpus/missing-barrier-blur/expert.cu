// nvcc -arch=sm_90 expert.cu -o expert
__global__ void transpose(int *p) {
  __shared__ int tile[32][33];
  p += blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = *p;
  *p = tile[threadIdx.x][threadIdx.y];
}
int main() {
  int *p, n = 1 << 20;
  cudaMallocManaged(&p, n * sizeof(int));
  for (int i = 0; i < n; i++) p[i] = i;
  transpose<<<1024, dim3(32, 32)>>>(p);
  cudaDeviceSynchronize();
  for (int i = 0; i < n; i++)
    if (p[i] != i / 1024 * 1024 + i % 32 * 32 + i / 32 % 32) return 1;
}
