#!/bin/bash
# On a real sm_90 GPU, each corpus project that needs one passes with its fix.diff. They are tried side by side.
. "$(dirname "$0")/../lib.sh"
need_gpu
nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -qx 9.0 || skip "the corpus is written for sm_90"

passes_with_fix() (
    local build run error
    # shellcheck source=/dev/null
    . "$CORPUS/$1/CASE"
    [ "$error" != race ] || run="compute-sanitizer --tool racecheck --error-exitcode 1 $run"
    cp -r "$CORPUS/$1/project" "$1" && cd "$1" && patch -p1 <"$CORPUS/$1/fix.diff" && sh -c "$build" &&
        timeout 60 sh -c "$run"
)

for fix in "$CORPUS"/*/fix.diff; do
    name=$(basename "${fix%/*}")
    if grep -qx needs=gpu "$CORPUS/$name/CASE"; then
        { passes_with_fix "$name" >"$name.log" 2>&1 || tail -v -n 5 "$name.log" >>failures; } &
    fi
done
wait
[ ! -e failures ] || fail "$(cat failures)"
