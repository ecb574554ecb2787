#!/bin/bash
# The probe's file does not grow with a program's calls, and past the probe's limit cured says so.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

"$PARTS/model/nvcc" -arch=sm_90 -cudart shared "$ROOT/tests/projects/many-calls/calls.cu" -o calls

expect 1 modelled sm_90 ./calls allocations 1000000
at_most "$(wc -l <events)" 10
equal "$(event error reason)" "threads per block"

# Each of these errors is handled. A later one would not be seen, so the run cannot count as a pass.
expect 0 "$CURED" check --gpu=sm_90 -- ./calls scattered 100
expect 125 "$CURED" check --gpu=sm_90 -- ./calls scattered 10100
has log 'at most 10000 failed calls of one process'
