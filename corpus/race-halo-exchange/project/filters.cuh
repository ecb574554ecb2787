#pragma once

constexpr int kTile = 64;

__global__ void remove_offset(float *samples, int count, float offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) samples[i] -= offset;
}

// A three-point mean within each tile; the ends of a tile repeat their own value.
__global__ void smooth_signal(float *out, const float *in, int count) {
  __shared__ float tile[kTile];
  const int t = threadIdx.x, i = blockIdx.x * kTile + t;
  const float own = i < count ? in[i] : 0.0f;
  tile[t] = own;
  const float left = tile[max(t - 1, 0)];
  __syncthreads();
  const float right = tile[min(t + 1, kTile - 1)];
  if (i < count) out[i] = (left + own + right) / 3.0f;
}
