#!/bin/bash
# On a real sm_90 GPU, `cured check` finds each corpus case's error and blames its culprit.
. "$(dirname "$0")/../lib.sh"
need_gpu
nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -qx 9.0 || skip "the corpus is written for sm_90"
. "$ROOT/tests/blame.sh"

for folder in "$CORPUS"/*/; do
    grep -qE "^excuses=.*(result|blame)" "$folder/CASE" || blames "$(basename "$folder")"
done
