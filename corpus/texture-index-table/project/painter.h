#pragma once
#include "device.h"

struct Camera {
  int width, height;
  float focal;
  float3 position;
};

// Colours a lidar cloud from photographs. The w of a colour counts the views behind it.
class Painter {
 public:
  explicit Painter(const std::vector<float3> &cloud);
  ~Painter();
  void add_view(const Camera &camera, const DeviceArray<float4> &photo, float exposure);
  std::vector<float4> colours() const { return colours_.download(); }

 private:
  DeviceArray<float3> points_;
  DeviceArray<unsigned> pixel_of_;
  DeviceArray<float4> colours_;
  cudaTextureObject_t pixel_texture_ = 0;
};
