#ifndef TRANSFER_H
#define TRANSFER_H

#include <stdio.h>
#include <stdlib.h>
#include <cuda_runtime.h>

#define CK(x) do { cudaError_t e_ = (x); if (e_ != cudaSuccess) { \
	fprintf(stderr, "%s failed: %s\n", #x, cudaGetErrorString(e_)); exit(3); } } while (0)

/* Sends n values to the device through a pinned buffer of `chunk` values. */
void staged_upload(float *dst, const float *src, size_t n, size_t chunk);

#endif
