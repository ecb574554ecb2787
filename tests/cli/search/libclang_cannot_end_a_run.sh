#!/bin/bash
# A file that crashes libclang, or that it never finishes, is reduced by syntax; and no worker outlives cured.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir crashing endless tmp
main='int unused(void) { return 1; }
int main(void) { return *(volatile int *)0; }'
printf '#pragma clang __debug parser_crash\n%s\n' "$main" >crashing/main.c
# Only clang reads the pipe, to which nobody writes.
mkfifo pipe
printf '#if __has_builtin(__builtin_assume)\n#include "%s"\n#endif\n%s\n' "$WORK/pipe" "$main" >endless/main.c
reduce() { exec "$CURED" --gpu=sm_90 -j1 --build='gcc main.c -o app' "$@"; }

expect 0 eval '(reduce -o crashed crashing)'
has log 'libclang crashed on main.c'
equal "$(field crashed/result.json status)" minimal
lacks crashed/repro 'unused|pragma'

# Prints the id of the worker, once it waits in its parse. All that cured starts inherits TMPDIR.
waiting_worker() {
    for _ in $(seq 600); do
        while read -r process; do
            if grep -qs clang-worker "/proc/$process/comm" && [ -n "$(find tmp -path '*/analysis-*/main.c' 2>/dev/null)" ]; then
                echo "$process"
                return
            fi
        done < <(grep -lsaF "TMPDIR=$WORK/tmp" /proc/[0-9]*/environ | cut -d/ -f3)
        sleep 0.1
    done
    fail "no worker began to parse"
}

TMPDIR=$WORK/tmp reduce -o out endless >first.log 2>&1 &
running=$!
worker=$(waiting_worker)
lacks "/proc/$running/maps" libclang
kill -TERM $running
expect 130 wait $running
[ ! -e "/proc/$worker" ] || fail "the worker outlived cured"
lacks first.log 'libclang'

TMPDIR=$WORK/tmp "$CURED" resume out >second.log 2>&1 &
running=$!
worker=$(waiting_worker)
kill -KILL $running
expect 137 wait $running
timeout 20 tail --pid="$worker" -s 0.1 -f /dev/null || fail "the worker outlived kill -9"

expect 0 eval '(reduce --build-timeout=5s -o timed endless)'
has log 'libclang took too long over main.c'
equal "$(field timed/result.json status)" minimal
lacks timed/repro 'unused|pipe'
