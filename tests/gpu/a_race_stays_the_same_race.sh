#!/bin/bash
# A race between warps keeps threads that span two, with no access out of bounds and no download. One warp only
# gets a warning.
. "$(dirname "$0")/../lib.sh"
need_gpu

cat >shift.cu <<'CODE'
__global__ void shift(int *out) {
    __shared__ int cells[40];
    cells[threadIdx.x] = 1;
    *out = cells[0];
}
int main() {
    int *out, host;
    cudaMalloc(&out, 4);
    shift<<<1, 40>>>(out);
    cudaMemcpy(&host, out, 4, cudaMemcpyDeviceToHost);
}
CODE

expect 0 "$CURED" --error=race -j4 -o out shift.cu
has out/repro 'shift<<<1, (3[3-9]|40)>>>'
has out/repro 'cells\[40\]'
lacks out/repro 'cudaMemcpy'
has out/report.md 'Error: Race reported'
