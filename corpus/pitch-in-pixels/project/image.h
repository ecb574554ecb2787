#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

// A 16-bit greyscale frame. Rows are padded to a multiple of 16 pixels.
struct Frame {
  int width = 0;
  int height = 0;
  size_t stride = 0;  // bytes from one row to the next
  std::vector<uint16_t> pixels;
};

Frame make_test_frame(int width, int height);
double mean_level(const Frame &frame);
