#!/bin/bash
# A pass can be switched off for a benchmark, and the ablation tells a pass that matters from one that is not used.
. "$(dirname "$0")/../../lib.sh"

mkdir project kept kept/aborts-j1
printf 'int unused;\nint main(){__builtin_trap();}\n' >project/main.cpp
expect 0 "$CURED" --gpu=sm_90 -j1 --build='g++ main.cpp -o app' --run=./app -o kept/aborts-j1/out project

expect 0 python3 -B "$ROOT/bench/ablation.py" --cured "$CURED" --passes=format,templates --keep work kept
has log '^aborts-j1: as recorded'
has log '^format +1  aborts-j1 \+0 tokens$'
has log '^no case uses:.* templates'
has work/aborts-j1/without-format/repro 'main\(\)\{'
has work/aborts-j1/without-format.log 'switches off .format.: the result is for a benchmark'

CURED_WITHOUT_PASSES=formt expect 2 "$CURED" resume kept/aborts-j1/out
has log 'names .formt., which is no pass'
