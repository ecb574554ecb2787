#!/bin/bash
# A wrong result that no tool explains is traced to the small change that mends it, and reduced under that.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

mkdir project
cat >project/main.cu <<'CODE'
#include <stdio.h>
__global__ void warmest(int *out, const int *degrees, int days) {
    int best = /* secret */ 0;
    for (int day = 0; day < days; day++) best = max(best, degrees[day]);
    *out = best;
}
int main() {
    int degrees[4] = {-13, -7, -29, -22}, *in, got, *out;
    cudaMalloc(&in, sizeof degrees);
    cudaMalloc(&out, sizeof got);
    cudaMemcpy(in, degrees, sizeof degrees, cudaMemcpyHostToDevice);
    warmest<<<1, 1>>>(out, in, 4);
    cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
    if (got != -7) {
        printf("mismatch: %d\n", got);
        return 1;
    }
}
CODE
options=(--error=wrong-result --build='nvcc -arch=sm_90 main.cu -o app' --run=./app)

stop_before_any_cut out "$CURED" "${options[@]}" project
# shellcheck disable=SC2016 # the words are quoted so
has log 'passes with a change of .* to `int best = -2147483647` at main.cu:3, in warmest'
expect 0 "$CURED" resume out
has out/repro/control.patch '^\+.*-2147483647'
lacks out/report.md secret
has out/repro/main.cu 'int best = 0'
lacks out/repro/main.cu 'mismatch|cudaMemcpyDeviceToHost'
expect 1 sh out/repro/repro.sh
expect 0 "$CURED" verify out

# Another fix than the repair mends it, though the control's patch then fits no longer.
sed -i 's|best = 0|best = -1000|' out/repro/main.cu
expect 0 sh out/repro/repro.sh
# Any other result does not, and neither does none.
sed -i 's|best = -1000|best = 1000|' out/repro/main.cu
expect 1 sh out/repro/repro.sh
sed -i 's|=> ||' out/repro/main.cu
expect 125 sh out/repro/repro.sh

# No single change mends this one, and nothing is claimed.
sed -i 's|got != -7|got != 1234|' project/main.cu
expect 1 "$CURED" check "${options[@]}" project
has log 'small changes to the code, [0-9]+ of [0-9]+: 0 pass'
has log 'No experiment explains it'
