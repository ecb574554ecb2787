#pragma once
#include <stdexcept>
#include <string>

struct cuda_error : std::runtime_error {
  cuda_error(cudaError_t code, const std::string& where)
      : std::runtime_error(where + ": " + cudaGetErrorString(code)) {}
};

inline void ensure(cudaError_t code, const char* where) {
  if (code != cudaSuccess) throw cuda_error(code, where);
}

// Counts the k-mers of a sequence in a table of 4^k bins held in shared memory.
__global__ void count_kmers(const unsigned char* bases, int length, int k, unsigned* counts) {
  extern __shared__ unsigned table[];
  const int bins = 1 << (2 * k);
  for (int b = threadIdx.x; b < bins; b += blockDim.x) table[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i + k <= length; i += gridDim.x * blockDim.x) {
    unsigned code = 0;
    for (int j = 0; j < k; ++j) code = code << 2 | bases[i + j];
    atomicAdd(&table[code], 1u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < bins; b += blockDim.x) atomicAdd(&counts[b], table[b]);
}
