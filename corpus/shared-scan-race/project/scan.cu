#include "codec.h"

constexpr int kTile = 256, kWarps = kTile / 32;

__device__ int warp_scan(int value, int lane) {
  for (int d = 1; d < 32; d *= 2) {
    int below = __shfl_up_sync(~0u, value, d);
    if (lane >= d) value += below;
  }
  return value;
}

__global__ void scan_tiles(int *values, int *tile_sums, int count) {
  __shared__ int warp_sums[kWarps];
  int i = blockIdx.x * kTile + threadIdx.x;
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int sum = warp_scan(i < count ? values[i] : 0, lane);
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    int running = warp_scan(lane < kWarps ? warp_sums[lane] : 0, lane);
    if (lane < kWarps) warp_sums[lane] = running;
  }
  if (warp > 0) sum += warp_sums[warp - 1];
  if (i < count) values[i] = sum;
  if (threadIdx.x == kTile - 1) tile_sums[blockIdx.x] = sum;
}

// One warp turns the sum of each tile into the sum of the tiles before it.
__global__ void scan_tile_sums(int *tile_sums, int tiles) {
  int carry = 0;
  for (int base = 0; base < tiles; base += 32) {
    int t = base + threadIdx.x;
    int own = t < tiles ? tile_sums[t] : 0;
    int sum = warp_scan(own, threadIdx.x);
    if (t < tiles) tile_sums[t] = carry + sum - own;
    carry += __shfl_sync(~0u, sum, 31);
  }
}

__global__ void add_tile_bases(int *values, const int *bases, int count) {
  int i = blockIdx.x * kTile + threadIdx.x;
  if (i < count) values[i] += bases[blockIdx.x];
}

void prefix_sum(DeviceArray<int> &values) {
  int count = values.size(), tiles = (count + kTile - 1) / kTile;
  DeviceArray<int> tile_sums(tiles);
  scan_tiles<<<tiles, kTile>>>(values.data(), tile_sums.data(), count);
  scan_tile_sums<<<1, 32>>>(tile_sums.data(), tiles);
  add_tile_bases<<<tiles, kTile>>>(values.data(), tile_sums.data(), count);
  CUDA_OK(cudaGetLastError());
  CUDA_OK(cudaDeviceSynchronize());
}
