// Makes the mistake that its argument names. A test finds each line by the word in its comment.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__constant__ int table[4];
__global__ void fill(const int *in, int *out) { *out = *in; }

static char host[1 << 16];

static cudaError_t refused_call(const std::string &what) {
    char *pool;
    cudaMalloc(&pool, 4096); // pool
    if (what == "long") return cudaMemcpy(pool, host, 16384, cudaMemcpyHostToDevice);
    if (what == "beyond") return cudaMemset(pool + 16384, 0, 8);
    if (what == "swapped") return cudaMemcpy(host, pool, 8, cudaMemcpyHostToDevice);
    if (what == "inside") return cudaFree(pool + 16);
    if (what == "pitch") return cudaMemcpy2D(pool, 64, host, 16, 32, 2, cudaMemcpyHostToDevice);
    if (what == "symbol") return cudaMemcpyToSymbol(table, host, 64);
    if (what == "negative") return cudaMalloc(&pool, size_t(-4096));
    if (what == "touched") pool[8] = 1;
    if (what == "opt-in") return cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 131072);
    if (what == "texture") {
        cudaResourceDesc resource = {cudaResourceTypePitch2D};
        resource.res.pitch2D = {pool, cudaCreateChannelDesc<float>(), 20, 15, 80};
        cudaTextureDesc sampling = {};
        cudaTextureObject_t texture;
        return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    }
    if (what == "untimed") {
        cudaEvent_t event;
        float time;
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming); // untimed
        cudaEventRecord(event);
        return cudaEventElapsedTime(&time, event, event);
    }
    if (what == "null") {
        char *huge = nullptr;
        cudaMalloc(&huge, size_t(1) << 40); // huge
        if (cudaError_t error = cudaMemset(huge, 0, 8)) return error;
    }
    if (what == "uncleared") {
        fill<<<1, 2048>>>(nullptr, nullptr);
        cudaMemset(pool, 0, 8);
        return cudaGetLastError(); // late
    }
    if (what.rfind("shared", 0) == 0) {
        fill<<<1, 1, atoi(&what[6])>>>(nullptr, nullptr);
        return cudaGetLastError();
    }
    cudaFree(pool); // freed
    return cudaMemset(pool, 0, 8);
}

static int wrong_result(const std::string &what) {
    int *in, *out, sent[4] = {1, 2, 3, 4}, got[4];
    cudaMalloc(&in, sizeof sent);
    cudaMalloc(&out, sizeof sent);
    cudaMemset(out, 0, sizeof sent); // cleared
    cudaMemcpy(out, sent, 2 * sizeof(int), cudaMemcpyHostToDevice); // upload
    if (what == "wrong-skipped") fill<<<1, 2048>>>(in, out); // skipped
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost); // download
    if (got[3] != sent[3]) {
        puts("the last element differs");
        return 1;
    }
    return 0;
}

int main(int, char **arguments) {
    std::string what = arguments[1];
    if (what == "exception") return std::vector<int>(3).at(7);
    if (what == "malloc") {
        char *text = (char *)malloc(what.size() << 60); // malloc
        assert(text != nullptr);
    }
    if (what.rfind("wrong", 0) == 0) return wrong_result(what);
    puts(cudaGetErrorString(refused_call(what)));
    return 1;
}
