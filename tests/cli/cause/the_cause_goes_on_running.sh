#!/bin/bash
# The launch fails without its opt-in whether a test skips that or nothing calls it, but only the first can be mended.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >once.cu <<'END'
__global__ void linear() {}
__global__ void logarithmic() {}
void allow(void (*kernel)(), int bytes) {
    static const void *configured = nullptr;
    if (!configured) {
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
        configured = (const void *)kernel;
    }
}
void launch(void (*kernel)(), int bytes) {
    allow(kernel, bytes);
    kernel<<<1, 1, bytes>>>();
}
int main() {
    launch(linear, 65536);
    launch(logarithmic, 65536);
    return cudaGetLastError();
}
END
expect 0 "$CURED" --gpu=sm_90 -o once once.cu
sed -i 's|!configured|configured != (const void *)kernel|' once/repro/*.cu
expect 1 "$CURED" verify --gpu=sm_90 once
has log 'it passes'
