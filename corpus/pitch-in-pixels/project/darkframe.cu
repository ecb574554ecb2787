#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "image.h"

#define CUDA_CHECK(expr)                                                            \
  do {                                                                              \
    cudaError_t err = (expr);                                                       \
    if (err != cudaSuccess) {                                                       \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err));  \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

struct DeviceFrame {
  uint16_t *data;
  size_t pitch;
  int width, height;
};

__global__ void subtract_bias(DeviceFrame f, int bias) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= f.width || y >= f.height) return;
  uint16_t *row = reinterpret_cast<uint16_t *>(reinterpret_cast<char *>(f.data) + y * f.pitch);
  row[x] = row[x] > bias ? row[x] - bias : 0;
}

static DeviceFrame upload(const Frame &frame) {
  DeviceFrame d{nullptr, 0, frame.width, frame.height};
  const size_t row_bytes = frame.width * sizeof(uint16_t);
  CUDA_CHECK(cudaMallocPitch(&d.data, &d.pitch, row_bytes, frame.height));
  CUDA_CHECK(cudaMemcpy2D(d.data, d.pitch, frame.pixels.data(), frame.stride, row_bytes, frame.height,
                          cudaMemcpyHostToDevice));
  return d;
}

int main(int argc, char **argv) {
  int width = 640, height = 480, bias = 100;
  for (int i = 1; i + 1 < argc; i += 2) {
    if (!strcmp(argv[i], "--size")) sscanf(argv[i + 1], "%dx%d", &width, &height);
    else if (!strcmp(argv[i], "--bias")) bias = atoi(argv[i + 1]);
  }
  Frame frame = make_test_frame(width, height);
  printf("%dx%d, mean level %.1f\n", width, height, mean_level(frame));

  DeviceFrame d = upload(frame);
  dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
  subtract_bias<<<grid, block>>>(d, bias);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaFree(d.data));
  printf("bias of %d removed\n", bias);
  return 0;
}
