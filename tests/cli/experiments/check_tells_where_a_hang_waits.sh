#!/bin/bash
# Threads that have run on past a barrier are told at the barrier, and those in a header's function at its call.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/played_gpu.sh"

play_gpu 0
played_hang project_gradient
expect 1 "$CURED" check --error=hang --timeout=3 --build="$PLAYED_NVCC main.cu -o app" \
    "$CORPUS/hang-divergent-barrier/project"
has log '160 threads are at the barrier at history.cuh:19, 1 in the loop at history.cuh:31\.'
has log 'statement history.cuh:31'
