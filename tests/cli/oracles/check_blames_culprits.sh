#!/bin/bash
# Without a GPU, `cured check` blames the right kernel or function and says why, for each kind of oracle.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/blame.sh"

blames invalid-ptx-driver-target --gpu=sm_90 >said
has said 'It has \.target sm_100, and the modelled GPU is sm_90'
blames nvlink-regcount --gpu=sm_90 >said
has said 'nvlink rejects app: .* with max regcount of 64'
blames host-crash-device-struct --gpu=sm_90 >said
has said 'SIGSEGV \(invalid address\) in upload_mesh at mesh.cu:25'
blames flaky-empty-shard --gpu=sm_90 >said
has said 'decay_rows is launched with a grid of 0x1x1'

expect 125 "$CURED" check --gpu=sm_90 "$CORPUS/wrong-sum-storage-copy/project"
has log 'needs a kernel to execute'
has log 'memory that total_counts would have written'
