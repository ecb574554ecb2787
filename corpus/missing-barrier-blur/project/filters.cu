#include "filters.h"

constexpr int TILE = 32;

__global__ void blur_rows(const int *in, int *out, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y;
  if (x >= width) return;
  int sum = 0;
  for (int d = -RADIUS; d <= RADIUS; d++) sum += in[y * width + min(max(x + d, 0), width - 1)];
  out[y * width + x] = sum / (2 * RADIUS + 1);
}

__global__ void transpose(const int *in, int *out, int width, int height) {
  __shared__ int tile[TILE][TILE + 1];
  int x0 = blockIdx.x * TILE, y0 = blockIdx.y * TILE;
  tile[threadIdx.y][threadIdx.x] = in[(y0 + threadIdx.y) * width + x0 + threadIdx.x];
  out[(x0 + threadIdx.y) * height + y0 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void levels(int *pixels, int count, int black, int white) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) pixels[i] = min(max((pixels[i] - black) * 255 / (white - black), 0), 255);
}

// Blurs along the rows and leaves the image transposed.
static void half_pass(int *pixels, int *scratch, int width, int height) {
  blur_rows<<<dim3((width + 255) / 256, height), 256>>>(pixels, scratch, width);
  transpose<<<dim3(width / TILE, height / TILE), dim3(TILE, TILE)>>>(scratch, pixels, width, height);
  CHECK(cudaGetLastError());
}

void box_blur(Image image, int *scratch) {
  half_pass(image.pixels, scratch, image.width, image.height);
  half_pass(image.pixels, scratch, image.height, image.width);
}

void adjust_levels(Image image, int black, int white) {
  int count = image.width * image.height;
  levels<<<(count + 255) / 256, 256>>>(image.pixels, count, black, white);
  CHECK(cudaGetLastError());
}
