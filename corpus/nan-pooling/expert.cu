// nvcc -arch=sm_90 expert.cu -o expert
#include <cstdio>
__managed__ float v;
__global__ void unit_length() {
  float norm = sqrtf(v * v);
  v = v / norm;
}
int main() {
  unit_length<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("%f\n", v);
}
