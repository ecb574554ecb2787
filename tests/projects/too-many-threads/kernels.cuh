#pragma once

__global__ void fill(float *data, float value) { data[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void scale(float *data, float factor) { data[threadIdx.x] *= factor; }
