#!/bin/bash
# All of a kernel that has no part in its hang goes, and what would have let its threads go on stays.
. "$(dirname "$0")/../lib.sh"
need_gpu

expect 0 "$CURED" --error=hang -o out "$CORPUS/hang-divergent-barrier/project"
has out/report.md '160 threads are at the barrier at history.cuh:19, 1 in the loop at history.cuh:31'
has out/report.md "its threads wait where the project's do"
has out/repro 'atomicAdd\(&finished, 1\)'
lacks out/repro 'dot|staged|partial|upload|clamp'
