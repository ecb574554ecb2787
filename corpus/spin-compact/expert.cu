// nvcc -arch=sm_90 expert.cu -o expert
__device__ volatile unsigned tilesDone;
__global__ void chainedScan() {
  unsigned tile = blockIdx.x;
  while (tilesDone != tile);
  tilesDone = tile;
}
int main() {
  chainedScan<<<2, 1>>>();
  cudaDeviceSynchronize();
}
