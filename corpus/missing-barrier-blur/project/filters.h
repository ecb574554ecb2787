#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                              \
  do {                                                                           \
    cudaError_t e = (call);                                                      \
    if (e != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e)); \
      exit(2);                                                                   \
    }                                                                            \
  } while (0)

constexpr int RADIUS = 2;

struct Image {
  int *pixels;
  int width, height;
};

// Both sides of the image must be multiples of 32.
void box_blur(Image image, int *scratch);
void adjust_levels(Image image, int black, int white);
