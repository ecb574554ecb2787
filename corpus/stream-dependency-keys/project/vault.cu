#include <iostream>
#include <vector>

#include "handles.hpp"
#include "mix.cuh"

using namespace vault;

constexpr int kRecords = 8;
constexpr int kWords = 256;
constexpr int kRounds = 1000000;
constexpr int kEpochs = 3;

__global__ void make_seeds(uint32_t* seeds, uint32_t epoch) {
    seeds[threadIdx.x] = mix(epoch * 7919u + threadIdx.x);
}

__global__ void derive_keys(const uint32_t* seeds, uint32_t* keys, int rounds) {
    keys[threadIdx.x] = stretch(seeds[threadIdx.x], rounds);
}

__global__ void fill_records(uint32_t* words, uint32_t epoch) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = i + epoch;
}

__global__ void encrypt(uint32_t* words, const uint32_t* keys) {
    words[blockIdx.x * blockDim.x + threadIdx.x] ^= keystream(keys[blockIdx.x], threadIdx.x);
}

static int count_unreadable(const std::vector<uint32_t>& words, uint32_t epoch) {
    int unreadable = 0;
    for (int r = 0; r < kRecords; ++r) {
        uint32_t key = stretch(mix(epoch * 7919u + r), kRounds);
        bool ok = true;
        for (int w = 0; w < kWords; ++w)
            ok &= (words[r * kWords + w] ^ keystream(key, w)) == r * kWords + w + epoch;
        unreadable += !ok;
    }
    return unreadable;
}

int main() {
    Stream key_stream, data_stream;
    Event started, keys_ready;
    auto* seeds = device_array<uint32_t>(kRecords);
    auto* keys = device_array<uint32_t>(kRecords);
    auto* words = device_array<uint32_t>(kRecords * kWords);
    std::vector<uint32_t> sealed(kRecords * kWords);

    int unreadable = 0;
    float total_ms = 0;
    for (uint32_t epoch = 1; epoch <= kEpochs; ++epoch) {
        must(cudaEventRecord(started, key_stream));
        make_seeds<<<1, kRecords, 0, key_stream>>>(seeds, epoch);
        derive_keys<<<1, kRecords, 0, key_stream>>>(seeds, keys, kRounds);
        must(cudaEventRecord(keys_ready, key_stream));

        fill_records<<<kRecords, kWords, 0, data_stream>>>(words, epoch);
        encrypt<<<kRecords, kWords, 0, data_stream>>>(words, keys);
        must(cudaGetLastError());
        must(cudaDeviceSynchronize());

        float ms;
        must(cudaEventElapsedTime(&ms, started, keys_ready));
        total_ms += ms;
        must(cudaMemcpy(sealed.data(), words, sealed.size() * sizeof(uint32_t), cudaMemcpyDeviceToHost));
        unreadable += count_unreadable(sealed, epoch);
    }

    std::cout << "key derivation: " << total_ms / kEpochs << " ms per epoch\n";
    if (unreadable) {
        std::cout << "round trip failed for " << unreadable << " records\n";
        return 1;
    }
    std::cout << "round trip ok\n";
}
