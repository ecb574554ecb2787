#!/bin/bash
# An error inside libcu++ ends as a few tokens that no longer need the library.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >first.cu <<'CODE'
#include <cuda/std/ratio>
__global__ void scale(long *out) { *out = cuda::std::ratio<1, 0>::num; }
int main() {}
CODE

expect 0 "$CURED" --gpu=sm_90 --error=build-error --deep -j2 -o out first.cu
lacks out/repro/first.cu '#include'
has out/repro/first.cu 'static_assert'
at_most "$(field out/result.json after.tokens)" 60
expect 0 "$CURED" verify out
