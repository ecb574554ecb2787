#!/bin/bash
# In a test that passes, a CUDA error is a failure only if the test never looks at it, or --error names it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/main.c <<'END'
#include <cuda_runtime_api.h>
#include <stdio.h>
int main(int count, char **words) {
    if (count > 1) {
        cudaSetDevice(99);
        return 0;
    }
    cudaError_t error = cudaSetDevice(99);
    printf("as expected: %s\n", cudaGetErrorString(error));
    return error == cudaSuccess;
}
END
cat >project/cured.toml <<'END'
build = "nvcc main.c -o main"
tests = ["./main", "./main carelessly"]
END

expect 1 "$CURED" nightly --gpu=sm_90 --max-time=1ms -o out project
equal "$(field out/summary.json tests.0.result) $(field out/summary.json tests.1.result)" "passed failed"
expect 1 "$CURED" check --gpu=sm_90 --error=invalid-device project
has log 'main.c:8'
