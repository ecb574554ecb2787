#pragma once
#include <cstddef>

namespace audio {

struct Framing {
  size_t window = 1024;
  size_t hop = 256;

  // Number of whole windows that fit into a clip.
  size_t frames(size_t samples) const {
    return (samples - window) / hop + 1;
  }

  double frame_rate(double sample_rate) const { return sample_rate / hop; }
};

}  // namespace audio
