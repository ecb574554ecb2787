#pragma once
#include <vector>

struct ToneOptions {
  int width = 256;
  int height = 192;
  int tile = 16;
  float gain = 2.0f;
  float lift = 0.125f;
};

// Applies gain and lift to every pixel, in place, on the GPU.
void apply_tone(std::vector<float> &pixels, const ToneOptions &options);
