#pragma once
#include <cuda_runtime.h>
#include <stdexcept>

namespace vault {

inline void must(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Stream {
    cudaStream_t handle;
    Stream() { must(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
    Stream(const Stream&) = delete;
    ~Stream() { cudaStreamDestroy(handle); }
    operator cudaStream_t() const { return handle; }
};

struct Event {
    cudaEvent_t handle;
    Event() { must(cudaEventCreate(&handle)); }
    Event(const Event&) = delete;
    ~Event() { cudaEventDestroy(handle); }
    operator cudaEvent_t() const { return handle; }
};

template <class T>
T* device_array(size_t n) {
    T* p;
    must(cudaMalloc(&p, n * sizeof(T)));
    return p;
}

}  // namespace vault
