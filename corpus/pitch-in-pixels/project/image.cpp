#include "image.h"

static int padded(int width) { return (width + 15) / 16 * 16; }

Frame make_test_frame(int width, int height) {
  Frame frame;
  const int row = padded(width);
  frame.width = width;
  frame.height = height;
  frame.stride = row;
  frame.pixels.assign(static_cast<size_t>(row) * height, 0);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) frame.pixels[y * row + x] = 200 + (x * 7 + y * 13) % 900;
  return frame;
}

double mean_level(const Frame &frame) {
  double sum = 0;
  for (uint16_t value : frame.pixels) sum += value;
  return sum / (static_cast<double>(frame.width) * frame.height);
}
