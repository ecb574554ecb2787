#include "painter.h"

constexpr unsigned kNoPixel = 0xffffffffu;
constexpr float kNearPlane = 0.1f;
constexpr int kThreads = 256;

__global__ void project_points(const float3 *points, int count, Camera camera, unsigned *pixel_of) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float3 p = points[i];
  float depth = p.z - camera.position.z;
  unsigned pixel = kNoPixel;
  if (depth > kNearPlane) {
    int u = __float2int_rd(camera.focal * (p.x - camera.position.x) / depth + 0.5f * camera.width);
    int v = __float2int_rd(camera.focal * (p.y - camera.position.y) / depth + 0.5f * camera.height);
    if (u >= 0 && u < camera.width && v >= 0 && v < camera.height) pixel = v * camera.width + u;
  }
  pixel_of[i] = pixel;
}

__global__ void blend_colours(cudaTextureObject_t pixel_of, const float4 *photo, float exposure, float4 *colours,
                              int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  unsigned pixel = tex1Dfetch<unsigned>(pixel_of, i);
  float4 seen = photo[pixel];
  float4 mean = colours[i];
  mean.w += 1.f;
  mean.x += (seen.x * exposure - mean.x) / mean.w;
  mean.y += (seen.y * exposure - mean.y) / mean.w;
  mean.z += (seen.z * exposure - mean.z) / mean.w;
  colours[i] = mean;
}

Painter::Painter(const std::vector<float3> &cloud) : points_(cloud), pixel_of_(cloud.size()), colours_(cloud.size()) {
  CUDA_OK(cudaMemset(colours_.data(), 0, colours_.bytes()));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = pixel_of_.data();
  resource.res.linear.desc = cudaCreateChannelDesc<unsigned>();
  resource.res.linear.sizeInBytes = pixel_of_.bytes();
  cudaTextureDesc sampling = {};
  sampling.readMode = cudaReadModeElementType;
  CUDA_OK(cudaCreateTextureObject(&pixel_texture_, &resource, &sampling, nullptr));
}

Painter::~Painter() { cudaDestroyTextureObject(pixel_texture_); }

void Painter::add_view(const Camera &camera, const DeviceArray<float4> &photo, float exposure) {
  int count = points_.size(), blocks = (count + kThreads - 1) / kThreads;
  project_points<<<blocks, kThreads>>>(points_.data(), count, camera, pixel_of_.data());
  blend_colours<<<blocks, kThreads>>>(pixel_texture_, photo.data(), exposure, colours_.data(), count);
  CUDA_OK(cudaGetLastError());
  CUDA_OK(cudaDeviceSynchronize());
}
