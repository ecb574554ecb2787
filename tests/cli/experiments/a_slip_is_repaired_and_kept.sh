#!/bin/bash
# A wrong result that no tool explains is traced to the small change that mends it, and reduced under that.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

mkdir project
cat >project/main.cu <<'CODE'
#include <stdio.h>
__global__ void shares(float *out, const int *votes, int total) {
    int party = threadIdx.x;
    float share = 100 * votes[party] /* secret */ / total;
    out[party] = share;
}
int main() {
    int votes[4] = {13, 7, 29, 22}, *in;
    float got[4], *out;
    cudaMalloc(&in, sizeof votes);
    cudaMalloc(&out, sizeof got);
    cudaMemcpy(in, votes, sizeof votes, cudaMemcpyHostToDevice);
    shares<<<1, 4>>>(out, in, 71);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 4; i++) {
        if (!(fabsf(got[i] - 100.f * votes[i] / 71) < 0.01f)) {
            printf("mismatch at %d: %g\n", i, got[i]);
            return 1;
        }
    }
}
CODE
options=(--error=wrong-result --build='nvcc -arch=sm_90 main.cu -o app' --run=./app)

stop_before_any_cut out "$CURED" "${options[@]}" project
# shellcheck disable=SC2016 # the words are quoted so
has log 'passes with a change of .* to `float share = \(float\)\(100 \* votes\[party\]\) / total` at main.cu:4, in shares'
expect 0 "$CURED" resume out
has out/repro/control.patch '^\+.*\(float\)'
lacks out/report.md secret
has out/repro/main.cu 'votes\[party\] / total'
lacks out/repro/main.cu 'mismatch|cudaMemcpyDeviceToHost'
expect 1 sh out/repro/repro.sh
expect 0 "$CURED" verify out

# Another fix than the repair mends it, though the control's patch then fits no longer.
sed -i 's|100 \* votes|100.f * votes|' out/repro/main.cu
expect 0 sh out/repro/repro.sh
# Any other result does not, and neither does none.
sed -i 's|100.f \* votes|200.f * votes|' out/repro/main.cu
expect 1 sh out/repro/repro.sh
sed -i 's|=> ||' out/repro/main.cu
expect 125 sh out/repro/repro.sh

# No single change mends this one, and nothing is claimed.
sed -i 's|100 \* votes\[party\] .* total|votes[party] % total|' project/main.cu
expect 1 "$CURED" check "${options[@]}" project
has log 'small changes to the code, [0-9]+ of [0-9]+: 0 pass'
has log 'No experiment explains it'
