#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "framing.h"

#define RETURN_IF_ERROR(call)                \
  do {                                       \
    const cudaError_t rc = (call);           \
    if (rc != cudaSuccess) return rc;        \
  } while (false)

namespace {

struct Clip {
  std::string name;
  std::vector<float> samples;
};

__global__ void FrameEnergy(const float* samples, float* energy, int window, int hop) {
  float sum = 0.f;
  for (int i = threadIdx.x; i < window; i += blockDim.x) {
    const float s = samples[blockIdx.x * hop + i];
    sum += s * s;
  }
  atomicAdd(&energy[blockIdx.x], sum);
}

std::vector<Clip> LoadClips(const char* path) {
  std::vector<Clip> clips;
  std::ifstream list(path);
  std::string name;
  size_t length;
  while (list >> name >> length) {
    Clip clip{name, std::vector<float>(length)};
    for (size_t i = 0; i < length; ++i) clip.samples[i] = 0.5f * std::sin(0.06f * i);
    clips.push_back(clip);
  }
  return clips;
}

cudaError_t Analyse(const Clip& clip, const audio::Framing& framing) {
  const size_t frames = framing.frames(clip.samples.size());
  if (frames == 0) return cudaSuccess;
  const size_t clip_bytes = clip.samples.size() * sizeof(float);
  float *samples, *energy;
  RETURN_IF_ERROR(cudaMalloc(&samples, clip_bytes));
  RETURN_IF_ERROR(cudaMalloc(&energy, frames * sizeof(float)));
  RETURN_IF_ERROR(cudaMemcpy(samples, clip.samples.data(), clip_bytes, cudaMemcpyHostToDevice));
  RETURN_IF_ERROR(cudaMemset(energy, 0, frames * sizeof(float)));
  FrameEnergy<<<frames, 128>>>(samples, energy, framing.window, framing.hop);
  RETURN_IF_ERROR(cudaDeviceSynchronize());
  std::printf("%-14s %zu frames\n", clip.name.c_str(), frames);
  RETURN_IF_ERROR(cudaFree(energy));
  return cudaFree(samples);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fprintf(stderr, "usage: loudness LIST [HOP]\n");
    return 64;
  }
  audio::Framing framing;
  if (argc > 2) framing.hop = std::stoul(argv[2]);
  std::printf("%.1f frames a second\n", framing.frame_rate(48000));
  for (const Clip& clip : LoadClips(argv[1])) {
    const cudaError_t rc = Analyse(clip, framing);
    if (rc != cudaSuccess) {
      std::fprintf(stderr, "%s: %s\n", clip.name.c_str(), cudaGetErrorString(rc));
      return 1;
    }
  }
  return 0;
}
