#!/usr/bin/env bash
# The model does what a real GPU was measured to do, and its events give the same reasons.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

table=$(conformance_table)
[ -n "$table" ] || skip "nothing was measured with this release of CUDA"
sh "$SUITE/build.sh" "$PARTS/model/nvcc"
modelled sm_90 python3 "$SUITE/check.py" "$table"
modelled orin python3 "$SUITE/check.py" "$SUITE/orin.txt"

# What the device may refuse in a way that was not measured is left undecided.
for case in 'launch-paired 3 1025' 'launch-cluster 16 1' 'queries 16' 'texture-pitched 0 64' 'texture-linear 0 8192'; do
    expect 0 modelled sm_90 CASE="$case" ./calls
    has events '"event":"unmodelled".*may refuse'
done
# tests/gpu holds a real GPU to these.
for case in 'launch-paired 3 1' 'launch-cluster 3 1'; do
    expect 0 modelled sm_90 CASE="$case" ./calls
    has log cudaErrorInvalidClusterSize
done
expect 0 modelled sm_90 CUDA_FORCE_PTX_JIT=1 CASE='launch-paired 2 1' ./calls
has log cudaErrorNoKernelImageForDevice
expect 0 modelled sm_90 CASE='graph 1' ./calls
equal "$(event stale call)" cudaGraphLaunch

# However many calls launch and fail, the events are few, and the last launch is known.
expect 0 modelled sm_90 CASE='launch-repeatedly 50000 7' ./calls
equal "$(grep -c '"event":"launch"' events)" 1
equal "$(grep -c '"event":"error"' events)" 8
equal "$(event latest site) $(event latest returned) $(event latest launches)" "1 1 50000"

expect 125 modelled sm_1 CASE='device 0' ./calls
has log 'CURED_MODEL_GPU names none'

expect 0 modelled sm_90 CURED_FILL=165 CASE=memory-fresh ./calls
has log '^a5a5a5a5 '
