#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CUDA_SAFE_CALL(call)                                                         \
    {                                                                                \
        const cudaError_t status = call;                                             \
        if (status != cudaSuccess) {                                                 \
            std::fprintf(stderr, "%s -> %s\n", #call, cudaGetErrorString(status));   \
            std::exit(1);                                                            \
        }                                                                            \
    }

template <typename T>
class device_array {
    T* ptr_ = nullptr;
    std::size_t size_;

public:
    explicit device_array(const std::vector<T>& host) : size_(host.size()) {
        CUDA_SAFE_CALL(cudaMalloc(&ptr_, bytes()));
        CUDA_SAFE_CALL(cudaMemcpy(ptr_, host.data(), bytes(), cudaMemcpyHostToDevice));
    }
    ~device_array() { CUDA_SAFE_CALL(cudaFree(ptr_)); }

    T* data() const { return ptr_; }
    std::size_t size() const { return size_; }
    std::size_t bytes() const { return size_ * sizeof(T); }
};
