#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "spectrum.cuh"

static void require(cudaError_t status, const char *step) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(status));
  std::exit(1);
}

int main() {
  const int events = 4096;
  const size_t bytes = kBins * sizeof(Weight);
  float *energies = nullptr;
  Weight *spectrum = nullptr;
  require(cudaMalloc(&energies, events * sizeof(float)), "allocation");
  require(cudaMalloc(&spectrum, bytes), "allocation");

  make_events<<<events / 256, 256>>>(energies, events);
  require(cudaGetLastError(), "event generation");
  bin_energies<<<1, 256, bytes>>>(spectrum, energies, events);
  require(cudaGetLastError(), "binning");

  std::vector<Weight> host(kBins);
  require(cudaMemcpy(host.data(), spectrum, bytes, cudaMemcpyDeviceToHost), "download");
  std::printf("%.0f events binned\n", std::accumulate(host.begin(), host.end(), 0.0));
  return 0;
}
