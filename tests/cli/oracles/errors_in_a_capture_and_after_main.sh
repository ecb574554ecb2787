#!/bin/bash
# An error during another thread's capture names both places. One after main counts if it is printed or asked for.
. "$(dirname "$0")/../../lib.sh"

cat >main.cpp <<'CODE'
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
static char mode;
static struct Pool {
    void *block;
    ~Pool() {
        cudaError_t error = cudaFree(block);
        if (error && mode == 'p') puts(cudaGetErrorString(error));
    }
} pool;
static void *allocate(void *) {
    cudaMalloc(&pool.block, 8);
    return 0;
}
int main(int, char **words) {
    mode = *words[1];
    cudaStream_t stream;
    cudaGraph_t graph;
    pthread_t thread;
    cudaStreamCreate(&stream);
    if (mode == 'c') {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    }
    pthread_create(&thread, 0, allocate, 0);
    pthread_join(thread, 0);
    if (mode == 'c') {
        cudaStreamEndCapture(stream, &graph);
    }
}
CODE
check() { "$CURED" check --gpu=sm_90 --build='nvcc main.cpp -o app' --run="./app $1" "${@:2}" .; }

expect 1 check capture
has log 'main.cpp:13, in allocate'
has log 'Another thread is capturing a stream, since cudaStreamBeginCapture at main.cpp:23'

expect 0 check silent
expect 1 check silent --error=cudart-unloading
has log 'main.cpp:8, in '
expect 1 check print
has log 'cudaFree.* The call comes after main'
