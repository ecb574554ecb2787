#pragma once
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>

#define CUDA_OK(call)                                                                           \
    do {                                                                                        \
        cudaError_t error = (call);                                                             \
        if (error != cudaSuccess) {                                                             \
            std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error)); \
            std::exit(1);                                                                       \
        }                                                                                       \
    } while (0)

#define BLAS_OK(call)                                                                          \
    do {                                                                                       \
        cublasStatus_t status = (call);                                                        \
        if (status != CUBLAS_STATUS_SUCCESS) {                                                 \
            std::fprintf(stderr, "%s:%d: cuBLAS error %d\n", __FILE__, __LINE__, (int)status); \
            std::exit(1);                                                                      \
        }                                                                                      \
    } while (0)

inline float *device_zeros(size_t count) {
    float *data;
    CUDA_OK(cudaMalloc(&data, count * sizeof(float)));
    CUDA_OK(cudaMemset(data, 0, count * sizeof(float)));
    return data;
}
