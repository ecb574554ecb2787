// nvcc -arch=sm_90 expert.cu -lcublas -o expert
#include <cstdio>
#include <cublas_v2.h>
int main() {
  int inputs = 128, outputs = 10, batch = 32, lead = outputs;
  float one = 1, zero = 0, *weights, *x, *y;
  cublasHandle_t blas;
  cublasCreate(&blas);
  cudaMalloc(&weights, inputs * inputs * sizeof(float));
  cudaMalloc(&x, inputs * batch * sizeof(float));
  cudaMalloc(&y, outputs * batch * sizeof(float));
  cublasStatus_t status = cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, outputs, batch, inputs, &one, weights, lead, x,
                                      inputs, &zero, y, outputs);
  puts(cublasGetStatusName(status));
  return status != CUBLAS_STATUS_SUCCESS;
}
