#!/bin/bash
# A check that fails because a kernel silently did nothing keeps its launch and its download, and every tool of
# an audit works on a real GPU.
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project
cat >project/main.cu <<'CU'
#include <cstdio>
__global__ void fill(int *out, int n) {
    if (threadIdx.x < n) out[threadIdx.x] = 7;
}
int unused(int n) { return n + 1; }
int main() {
    int *cells, got[32], bytes = 16;
    cudaMalloc(&cells, sizeof got);
    cudaMemset(cells, 0, sizeof got);
    fill<<<1, 32>>>(cells, bytes / sizeof got);
    cudaMemcpy(got, cells, sizeof got, cudaMemcpyDeviceToHost);
    if (got[3] != 7 || got[4] != 0) {
        printf("mismatch: %d\n", got[3]);
        return 1;
    }
}
CU
expect 0 "$CURED" --build='nvcc -arch=native main.cu -o app' project
has log 'No experiment explains it'
has cured-out/repro 'fill<<<'
has cured-out/repro 'cudaMemcpyDeviceToHost'
lacks cured-out/repro unused
has cured-out/report.md 'the same calls lead to the failure'
has cured-out/report.md 'ASan, UBSan\) find no error'
has cured-out/report.md 'zeros or a pattern'
if [ -x "$(toolkit_of "$(command -v nvcc)")/bin/compute-sanitizer" ]; then
    has cured-out/report.md 'memcheck and initcheck find no error'
fi
