#include <cstdio>
#include <cstdlib>

#include "embedding.h"

static void require(cudaError_t status, const char *step) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(status));
  std::exit(1);
}

__global__ void fill_weights(float *weights, float value) {
  weights[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void decay_rows(float *weights, const int *rows, float factor) {
  weights[rows[blockIdx.x] * blockDim.x + threadIdx.x] *= factor;
}

Shard::Shard(int rows, int width) : width_(width) {
  require(cudaMalloc(&weights_, rows * width * sizeof(float)), "allocation");
  require(cudaMalloc(&picked_, rows * sizeof(int)), "allocation");
  fill_weights<<<rows, width>>>(weights_, 1.0f);
  require(cudaGetLastError(), "initialisation");
}

Shard::~Shard() {
  cudaFree(weights_);
  cudaFree(picked_);
}

void Shard::decay(const std::vector<int> &rows, float factor) {
  require(cudaMemcpy(picked_, rows.data(), rows.size() * sizeof(int), cudaMemcpyHostToDevice), "upload");
  decay_rows<<<rows.size(), width_>>>(weights_, picked_, factor);
  require(cudaGetLastError(), "weight decay");
}
