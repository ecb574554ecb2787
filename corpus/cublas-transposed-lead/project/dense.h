#pragma once
#include "device.h"

// y = relu(W x + b) for a batch of columns x. W has one row for each output, stored row by row.
struct Dense {
    Dense(int input_count, int output_count, int batch_size);
    const float *forward(cublasHandle_t blas, const float *x);

    int inputs, outputs, batch;
    float *weights, *bias, *y;
};
