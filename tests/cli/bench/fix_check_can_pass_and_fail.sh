#!/bin/bash
# The benchmark takes a reproducer for right if the project's fix mends it, and for wrong if it does not, or if the
# reproducer has a memory error of its own, lacks what it must keep, or is too large.
. "$(dirname "$0")/../../lib.sh"

bench() { python3 -B "$ROOT/bench/bench.py" --cured "$CURED" --gpu=sm_90 --cases cases -j1 "$@"; }

# write_fix TEXT: that in place of `abort`.
write_fix() {
    sed "s/abort/$1/" cases/aborts/project/main.cpp |
        diff -u --label a/main.cpp --label b/main.cpp cases/aborts/project/main.cpp - >cases/aborts/fix.diff || true
}

mkdir -p cases/aborts/project
printf '#include <stdlib.h>\n\nint unused;\n\nint main() {\n  abort();\n}\n' >cases/aborts/project/main.cpp
printf "error=signal\nbuild='g++ main.cpp -o app'\nrun=./app\nneeds=model\nkeeps=abort\nmost=20\n" >cases/aborts/CASE
write_fix rand
expect 0 bench --side-by-side 2 --max-time 600 --keep kept
has log '^aborts .* diff 1/1 +clean$'
has log '^1 right, 0 wrong'

write_fix 'rand(), abort'
printf "keeps=unused\nmost=3\ngap='It is large.'\nexcuses=size\n" >>cases/aborts/CASE
echo 'int *few = new int[1]; int past = few[1];' >>kept/aborts-j1/out/repro/main.cpp
expect 1 bench --recheck kept
has log 'WRONG: with fix.diff \(diff 1/1\) it still fails'
has log 'WRONG: unlike the project, it has: heap-buffer-overflow$'
has log 'WRONG: does not keep unused'
has log 'excused: has [0-9]+ tokens, and may have 3'
has log 'known gap: It is large.'
