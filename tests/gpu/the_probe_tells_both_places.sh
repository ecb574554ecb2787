#!/bin/bash
# On a real GPU, the diagnosis has the same numbers and places as on the model, and fresh memory can be filled.
. "$(dirname "$0")/../lib.sh"
. "$ROOT/tests/conformance/common.sh"
need_gpu

cat >fresh.cu <<'CU'
#include <cstdio>
int main() {
    unsigned char *device, *managed, *pinned, seen = 0;
    cudaMalloc(&device, 64), cudaMallocManaged(&managed, 64), cudaMallocHost(&pinned, 64);
    cudaMemcpy(&seen, device + 63, 1, cudaMemcpyDeviceToHost);
    printf("%d %d %d\n", seen, managed[63], pinned[63]);
}
CU
nvcc fresh.cu -o fresh
expect 0 preloaded CUDA_INJECTION64_PATH="$PARTS/libcured-probe.so" CURED_FILL=165 ./fresh
has log '^165 165 165$'

nvcc -g -arch=native "$ROOT/tests/projects/mistakes/app.cu" -o app
says() {
    expect 1 "$CURED" check "${@:3}" -- ./app "$1"
    has log "cause .*$2"
}
pool='an allocation of 4,096 bytes from cudaMalloc at [^ ]*app.cu:[0-9]+'
says long "writes 16,384 bytes into $pool"
says freed "$pool, which was already freed by cudaFree at"
says touched "8 bytes into $pool"
says texture "a pitch of 80 bytes"
says uncleared "not cleared, so cudaGetLastError at"
says wrong-skipped "only the first 8 bytes.* the launch of fill at .* failed" --error=wrong-result
