#!/usr/bin/env bash
# A real GPU, watched by the probe, does what the model is held to.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

need_gpu
table=$(conformance_table)
[ -n "$table" ] || skip "nothing was measured with this release of CUDA"
[ "$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sort -u)" = 9.0 ] || skip "the table is for sm_90"
sh "$SUITE/build.sh" "$CURED_REAL_NVCC"
preloaded CUDA_INJECTION64_PATH="$PARTS/libcured-probe.so" CUDA_LAUNCH_BLOCKING=1 python3 "$SUITE/check.py" "$table"
