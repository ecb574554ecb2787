// calls PATTERN COUNT: makes about that many CUDA calls, and then a launch with too many threads.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void touch(int *cell) { *cell = 1; }

static std::vector<int *> allocate(long count) {
    std::vector<int *> cells(count);
    for (int *&cell : cells) cudaMalloc(&cell, sizeof(int));
    return cells;
}

static void launches(long count, long allocations) {
    std::vector<int *> cells = allocate(allocations);
    for (long i = 0; i < count / 2; i++) {
        touch<<<1, 1>>>(cells[i % allocations]);
        cudaDeviceSynchronize();
    }
}

static void churn(long count) {
    for (long i = 0; i < count / 5; i++) {
        int *cell, value = 0;
        cudaEvent_t event;
        cudaMalloc(&cell, sizeof value);
        cudaEventCreate(&event);
        cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice);
        cudaEventDestroy(event);
        cudaFree(cell);
    }
}

// Registers host memory from the top down, which is also the order in which a real driver hands out blocks.
static void descending(long count) {
    static std::vector<char> memory(count);
    for (long i = count; i-- > 0;) cudaHostRegister(&memory[i], 1, 0);
}

static void handled_errors(long count) {
    for (long i = 0; i < count / 2; i++) {
        void *all;
        cudaMalloc(&all, size_t(1) << 50);
        cudaGetLastError();
    }
}

// Each call fails from a stack of its own.
static void scattered_errors(long count) {
    if (count == 1) {
        int size;
        cudaDeviceGetAttribute(&size, cudaDevAttrWarpSize, 99);
        return;
    }
    scattered_errors(count / 2);
    scattered_errors(count - count / 2);
}

int main(int, char **arguments) {
    std::string pattern = arguments[1];
    long count = atol(arguments[2]);
    if (pattern == "launches") launches(count, 1);
    if (pattern == "allocations") launches(count, count / 100);
    if (pattern == "churn") churn(count);
    if (pattern == "descending") descending(count / 100), launches(count, 1);
    if (pattern == "errors") handled_errors(count);
    if (pattern == "scattered") {
        scattered_errors(count);
        return 0;
    }
    touch<<<1, 1025>>>(nullptr);
    puts(cudaGetErrorString(cudaGetLastError()));
    return 1;
}
