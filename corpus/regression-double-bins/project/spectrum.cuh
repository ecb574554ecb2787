#pragma once

constexpr int kBins = 8192;

// What a bin adds up in.
using Weight = double;

__global__ void make_events(float *energies, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) energies[i] = (i * 37 % 1000) / 1000.0f;
}

__global__ void bin_energies(Weight *spectrum, const float *energies, int count) {
  extern __shared__ Weight bins[];
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) bins[b] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    atomicAdd(&bins[static_cast<int>(energies[i] * kBins)], Weight(1));
  }
  __syncthreads();
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) spectrum[b] = bins[b];
}
