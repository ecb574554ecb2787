#include "codec.h"

std::vector<uint8_t> encode(const std::vector<int> &readings) {
  std::vector<uint8_t> column;
  int previous = 0;
  for (int reading : readings) {
    int delta = reading - previous;
    column.push_back(delta >= 0 ? 2 * delta : -2 * delta - 1);
    previous = reading;
  }
  return column;
}

__global__ void unzigzag(const uint8_t *column, int *deltas, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  int code = column[i];
  deltas[i] = (code >> 1) ^ -(code & 1);
}

void decode(const DeviceArray<uint8_t> &column, DeviceArray<int> &readings) {
  int count = column.size();
  unzigzag<<<(count + 511) / 512, 512>>>(column.data(), readings.data(), count);
  CUDA_OK(cudaGetLastError());
  prefix_sum(readings);
}
