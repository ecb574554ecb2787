// nvcc -arch=sm_90 expert.cu -o expert
__global__ void project_points(unsigned *pixel_of) { *pixel_of = 0xffffffffu; }
__global__ void blend_colours(cudaTextureObject_t pixel_of, float4 *photo) {
  unsigned pixel = tex1Dfetch<unsigned>(pixel_of, 0);
  *photo = photo[pixel];
}
int main() {
  unsigned *table;
  float4 *photo;
  cudaMalloc(&table, 4);
  cudaMalloc(&photo, 16);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {table, cudaCreateChannelDesc<unsigned>(), 4};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, 0);
  project_points<<<1, 1>>>(table);
  blend_colours<<<1, 1>>>(texture, photo);
  return cudaDeviceSynchronize() != cudaSuccess;
}
