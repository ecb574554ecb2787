// nvcc -arch=sm_90 expert.cu -o expert
__managed__ int wrong;
__global__ void scan_tiles() {
  __shared__ int warp_sums[3];
  int warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 31) warp_sums[warp] = 1;
  __syncthreads();
  if (threadIdx.x == 0) warp_sums[1] += warp_sums[0];
  if (warp > 0 && warp_sums[warp - 1] != warp) wrong = 1;
}
int main() {
  scan_tiles<<<4096, 96>>>();
  cudaDeviceSynchronize();
  return wrong;
}
