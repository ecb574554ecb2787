#!/usr/bin/env bash
# The model says what it cannot know, and serves every way of linking the runtime.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

cat >app.cu <<'CU'
#include <stdio.h>
#include <string>
__managed__ int counter = 5;
__constant__ int table;
__global__ void count(int *total) { *total = 3; }
int main(int, char **arguments) {
    std::string what = arguments[1];
    int *total, copy = 0;
    cudaGraph_t graph;
    cudaStream_t stream;
    if (what == "graph") return cudaGraphCreate(&graph, 0) != cudaErrorNotSupported;
    if (what == "destroyed") return cudaStreamCreate(&stream), cudaStreamDestroy(stream), !cudaStreamQuery(stream);
    if (what == "managed") return printf("counter %d\n", counter) < 0;
    cudaMalloc(&total, 4);
    if (what.rfind("capture", 0) == 0) {
        cudaStreamCreate(&stream);
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        if (what == "capture-allocation") cudaMalloc(&total, 4);
        count<<<1, 1, 0, what == "capture-other-stream" ? 0 : stream>>>(total);
        return cudaStreamEndCapture(stream, &graph) != cudaSuccess;
    }
    count<<<1, 1>>>(total);
    if (what.rfind("constant", 0) == 0) {
        cudaMemcpyToSymbol(table, total, 4, 0, cudaMemcpyDeviceToDevice);
        return what == "constant-read" ? cudaMemcpyFromSymbol(&copy, table, 4) : 0;
    }
    if (what == "overwritten") cudaMemset(total, 0, 4);
    return cudaMemcpyAsync(&copy, total, 4, cudaMemcpyDeviceToHost);
}
CU
"$CURED_REAL_NVCC" -arch=sm_90 --default-stream per-thread -c app.cu
"$PARTS/model/nvcc" -arch=sm_90 app.o -o app

expect 0 modelled h100 ./app graph
equal "$(event unmodelled call)" cudaGraphCreate
lacks events '"event":"error"'
expect 0 modelled h100 ./app destroyed
has events '"event":"unmodelled".*was destroyed'
expect 0 modelled h100 ./app capture
lacks events unmodelled
expect 1 modelled h100 ./app capture-allocation
equal "$(event error call) $(event error error) $(event unmodelled call)" "cudaMalloc 900 cudaLaunchKernel"
expect 1 modelled h100 ./app capture-other-stream
equal "$(event unmodelled call)" cudaLaunchKernel
expect 0 modelled h100 ./app managed
has log '^counter 5$'
expect 0 modelled h100 ./app read
equal "$(event stale call) $(event stale kernel)" "cudaMemcpyAsync _Z5countPi"
expect 0 modelled h100 ./app overwritten
lacks events stale
expect 0 modelled h100 ./app constant
lacks events stale
expect 0 modelled h100 ./app constant-read
equal "$(event stale call)" cudaMemcpyFromSymbol

# A program that was linked with the real shared runtime gets the stand-in; the real static one cannot be served.
toolkit=$(toolkit_of "$CURED_REAL_NVCC")
"$CURED_REAL_NVCC" -arch=sm_90 -cudart shared app.o -o shared
expect 0 modelled h100 ./shared read
equal "$(event launch kernel)" _Z5countPi
"$CURED_REAL_NVCC" -arch=sm_90 app.o -o prebuilt
modelled h100 ./prebuilt read || true
has events '"event":"unmodelled".*prebuilt'
"$PARTS/model/link" g++ app.o "$toolkit/lib64/libcudart_static.a" -ldl -pthread -o by_path
expect 0 modelled h100 ./by_path read
equal "$(event launch kernel)" _Z5countPi

printf '.version 7.0\n.target sm_80\n.address_size 64\n.entry "broken"\n' >broken.ptx
expect 0 modelled xavier python3 -c '
from ctypes import *
cuda, context = CDLL("libcuda.so.1"), c_void_p()
assert cuda.cuInit(0) == 0 and cuda.cuCtxCreate_v2(byref(context), 0, 0) == 0
assert cuda.cuModuleLoad(byref(c_void_p()), b"broken.ptx") == 218'
equal "$(event error payload)" "$(cat broken.ptx)"
has events '\.target is higher'
