// nvcc -arch=sm_90 expert.cu -o expert
__managed__ float turn;
__global__ void classify(float2 u, float2 v) { turn = u.x * v.y - u.y * v.x; }
int main() {
  float2 edge{1.1f, .1f};
  classify<<<1, 1>>>(edge, edge);
  cudaDeviceSynchronize();
  return turn != 0;
}
