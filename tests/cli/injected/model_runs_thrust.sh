#!/usr/bin/env bash
# Programs that use Thrust and CUB link and run under the model.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

cat >app.cu <<'CU'
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
int main() {
    try {
        thrust::device_vector<int> numbers(1000, 1);
        thrust::reduce(numbers.begin(), numbers.end());
    } catch (const std::exception &error) {
        return puts(error.what()) >= 0;
    }
}
CU
"$PARTS/model/nvcc" -gencode arch=compute_90,code=sm_90 app.cu -o app
expect 0 modelled sm_90 ./app
has events '"event":"launch".*DeviceReduce'
has events '"event":"stale"'
lacks events '"event":"(error|unmodelled)"'
expect 1 modelled orin ./app
has log 'no kernel image is available'
equal "$(event error error)" 209
