#!/usr/bin/env bash
# The real libraries accept the calls that the model accepts, and refuse those that it leaves undecided.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

need_gpu
build_libraries
expect 0 ./libraries blas blas-lt rand fft sparse solver dnn handle copy download dot
has log '^2 5$'
for case in narrow-refused null-refused odd-refused; do
    expect 1 ./libraries "$case"
done
