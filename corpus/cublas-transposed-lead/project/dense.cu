#include "dense.h"

__global__ void bias_relu(float *y, const float *bias, int outputs, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = fmaxf(y[i] + bias[i % outputs], 0);
}

Dense::Dense(int input_count, int output_count, int batch_size)
    : inputs(input_count), outputs(output_count), batch(batch_size) {
  // Square, so that a layer can be widened in place.
  int side = inputs > outputs ? inputs : outputs;
  weights = device_zeros(side * side);
  bias = device_zeros(outputs);
  y = device_zeros(outputs * batch);
}

const float *Dense::forward(cublasHandle_t blas, const float *x) {
  const float one = 1, zero = 0;
  int lead = outputs;
  BLAS_OK(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, outputs, batch, inputs, &one, weights, lead, x, inputs, &zero, y,
                      outputs));
  int count = outputs * batch;
  bias_relu<<<(count + 127) / 128, 128>>>(y, bias, outputs, count);
  CUDA_OK(cudaGetLastError());
  return y;
}
