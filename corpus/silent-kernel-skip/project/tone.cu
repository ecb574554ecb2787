#include "tone.h"

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                  \
  do {                                                               \
    cudaError_t e = (call);                                          \
    if (e != cudaSuccess) {                                          \
      std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(e)); \
      std::exit(2);                                                  \
    }                                                                \
  } while (0)

// Each block covers one tile; its threads stride over the tile's pixels.
__global__ void tone_tiles(float *pixels, int width, int height, int tile, float gain, float lift) {
  for (int ty = threadIdx.y; ty < tile; ty += blockDim.y)
    for (int tx = threadIdx.x; tx < tile; tx += blockDim.x) {
      int x = blockIdx.x * tile + tx, y = blockIdx.y * tile + ty;
      if (x < width && y < height) pixels[y * width + x] = pixels[y * width + x] * gain + lift;
    }
}

void apply_tone(std::vector<float> &pixels, const ToneOptions &o) {
  const size_t bytes = pixels.size() * sizeof(float);
  float *device = nullptr;
  CHECK(cudaMalloc(&device, bytes));
  CHECK(cudaMemcpy(device, pixels.data(), bytes, cudaMemcpyHostToDevice));

  dim3 grid((o.width + o.tile - 1) / o.tile, (o.height + o.tile - 1) / o.tile);
  dim3 block(o.tile, o.tile);
  tone_tiles<<<grid, block>>>(device, o.width, o.height, o.tile, o.gain, o.lift);
  CHECK(cudaDeviceSynchronize());

  CHECK(cudaMemcpy(pixels.data(), device, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device));
}
