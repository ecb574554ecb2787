#pragma once
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define HANDLE_ERROR(e) handleError((e), __func__, __LINE__)

static inline void handleError(cudaError_t e, const char *func, int line) {
    if (e != cudaSuccess) {
        printf("%s (in %s, line %d)\n", cudaGetErrorString(e), func, line);
        exit(1);
    }
}

// A stream together with the event that marks the end of its latest work.
struct Lane {
    cudaStream_t stream = nullptr;
    cudaEvent_t done = nullptr;

    void open();
    void mark();
    void wait();
    void close();
};
