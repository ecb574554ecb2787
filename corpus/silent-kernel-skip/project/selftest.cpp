#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tone.h"

static std::vector<float> ramp(int width, int height) {
  std::vector<float> pixels(width * height);
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = (i % width) / float(width);
  return pixels;
}

int main(int argc, char **argv) {
  ToneOptions options;
  for (int i = 1; i < argc; ++i) {
    if (!std::strncmp(argv[i], "--tile=", 7)) options.tile = std::atoi(argv[i] + 7);
    if (!std::strncmp(argv[i], "--gain=", 7)) options.gain = std::atof(argv[i] + 7);
  }

  const std::vector<float> before = ramp(options.width, options.height);
  std::vector<float> after = before;
  apply_tone(after, options);

  int wrong = 0;
  for (size_t i = 0; i < before.size(); ++i)
    if (std::fabs(after[i] - (before[i] * options.gain + options.lift)) > 1e-4f) ++wrong;
  if (wrong) {
    std::printf("tone test FAILED: %d of %zu pixels are wrong\n", wrong, before.size());
    return 1;
  }
  std::puts("tone test passed");
  return 0;
}
