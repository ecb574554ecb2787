#!/bin/bash
# A test that passes may check that a kernel faults. One that never looks at the fault fails.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project
cat >project/main.cu <<'END'
__global__ void store(int *to) { *to = 1; }
int main(int count, char **) {
    store<<<1, 1>>>(nullptr);
    if (count > 1) {
        cudaDeviceSynchronize();
        return 0;
    }
    return cudaDeviceSynchronize() != cudaErrorIllegalAddress;
}
END
echo 'tests = ["./main", "./main carelessly"]' >project/cured.toml

expect 1 "$CURED" nightly --max-time=1ms -o out project
equal "$(field out/summary.json tests.0.result) $(field out/summary.json tests.1.result)" "passed failed"
