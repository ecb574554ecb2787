#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "filters.cuh"

static void require(cudaError_t status, const char *step) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(status));
  std::exit(1);
}

int main() {
  const int count = 2 * kTile;
  const size_t bytes = count * sizeof(float);
  std::vector<float> signal(count);
  for (int i = 0; i < count; ++i) signal[i] = 2.0f + std::sin(0.1f * i);

  float *raw = nullptr, *smooth = nullptr;
  require(cudaMalloc(&raw, bytes), "allocation");
  require(cudaMalloc(&smooth, bytes), "allocation");
  require(cudaMemcpy(raw, signal.data(), bytes, cudaMemcpyHostToDevice), "upload");

  remove_offset<<<count / kTile, kTile>>>(raw, count, 2.0f);
  smooth_signal<<<count / kTile, kTile>>>(smooth, raw, count);
  require(cudaGetLastError(), "filtering");

  require(cudaMemcpy(signal.data(), smooth, bytes, cudaMemcpyDeviceToHost), "download");
  std::printf("peak %.2f\n", *std::max_element(signal.begin(), signal.end()));
  return 0;
}
