#!/bin/bash
# A buffer class that the failure needs with two element types ends as plain pointers.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >copy.cu <<'CODE'
#include <cstdio>
template <class T> struct Buffer {
    Buffer() { cudaMalloc(&data, 64 * sizeof(T)); }
    size_t bytes() const { return 64 * sizeof(T); }
    T *data = nullptr;
};
int main() {
    Buffer<double> wide;
    Buffer<char> narrow;
    cudaError_t status = cudaMemcpy(narrow.data, wide.data, wide.bytes(), cudaMemcpyDeviceToDevice);
    puts(cudaGetErrorString(status));
    return status != cudaSuccess;
}
CODE

# Whether its cause is restated, or stays in its place.
for without in "" restated-cause; do
    rm -rf out
    expect 0 env CURED_WITHOUT_PASSES="$without" "$CURED" --gpu="$GPU" --error=invalid-value -j2 -o out copy.cu
    lacks out/repro/copy.cu 'template|struct'
    has out/repro/copy.cu 'cudaMemcpy\(narrow, wide'
    has out/repro/copy.cu 'cudaMalloc\(&narrow, 64 \* sizeof\(char\)\)'
    has out/repro/copy.cu 'cudaMalloc\(&wide, 64 \* sizeof\(double\)\)'
    expect 0 "$CURED" verify --gpu="$GPU" out
done
