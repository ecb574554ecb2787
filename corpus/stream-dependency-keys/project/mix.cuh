#pragma once
#include <cstdint>

namespace vault {

__host__ __device__ inline uint32_t mix(uint32_t h) {
    h ^= h >> 15;
    return h * 0x2c1b3c6du + 0x9e3779b9u;
}

__host__ __device__ inline uint32_t stretch(uint32_t seed, int rounds) {
    for (int r = 0; r < rounds; ++r) seed = mix(seed);
    return seed;
}

__host__ __device__ inline uint32_t keystream(uint32_t key, uint32_t position) {
    return mix(mix(key + position));
}

}  // namespace vault
