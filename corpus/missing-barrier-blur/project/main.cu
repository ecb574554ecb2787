#include "filters.h"
#include <algorithm>
#include <vector>

using Pixels = std::vector<int>;

static Pixels test_card(int width, int height) {
  Pixels p(width * height);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) p[y * width + x] = (x * 3 + y * 5 + (x ^ y)) % 256;
  return p;
}

static Pixels blur_along(const Pixels &in, int width, int height, int dx, int dy) {
  Pixels out(in.size());
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 0;
      for (int d = -RADIUS; d <= RADIUS; d++)
        sum += in[std::clamp(y + d * dy, 0, height - 1) * width + std::clamp(x + d * dx, 0, width - 1)];
      out[y * width + x] = sum / (2 * RADIUS + 1);
    }
  return out;
}

int main() {
  const int width = 1024, height = 768, black = 16, white = 235;
  Pixels source = test_card(width, height), result(source.size());
  size_t bytes = source.size() * sizeof(int);

  Image image{nullptr, width, height};
  int *scratch;
  CHECK(cudaMalloc(&image.pixels, bytes));
  CHECK(cudaMalloc(&scratch, bytes));
  CHECK(cudaMemcpy(image.pixels, source.data(), bytes, cudaMemcpyHostToDevice));
  adjust_levels(image, black, white);
  box_blur(image, scratch);
  CHECK(cudaMemcpy(result.data(), image.pixels, bytes, cudaMemcpyDeviceToHost));

  for (int &p : source) p = std::clamp((p - black) * 255 / (white - black), 0, 255);
  Pixels expected = blur_along(blur_along(source, width, height, 1, 0), width, height, 0, 1);
  int wrong = 0;
  for (size_t i = 0; i < result.size(); i++) wrong += result[i] != expected[i];
  cudaFree(scratch);
  cudaFree(image.pixels);
  if (wrong) {
    printf("FAILED: %d pixels differ from the reference\n", wrong);
    return 1;
  }
  puts("PASSED");
}
