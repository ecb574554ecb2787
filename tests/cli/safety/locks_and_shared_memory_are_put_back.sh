#!/bin/bash
# A candidate meets other processes in their locks and shared memory, and still leaves /tmp and /dev/shm as they were.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
"$PARTS/supervisor" can-intercept || skip "writes cannot be intercepted"
temporary=$(mktemp -d -p /tmp)
memory=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$WORK" "$temporary" "$memory"' EXIT

mkdir project
echo 'int main(void) {}' >project/main.c
check() { expect 0 "$CURED" check --gpu=sm_90 --build='cc main.c -o app' --run="./app && $1" project; }
state() { find "$temporary" "$memory" -mindepth 1 -printf '%p %i %m %s %T@\n' | sort; }
touch "$temporary"/{empty,moved,lock,log} "$memory/empty"
echo mine | tee "$memory/weights" >"$memory/shared"
exec 5>"$temporary/lock" 6>>"$temporary/log" 7<"$memory/shared"
flock 5
state >before

check "cd $temporary && echo a >empty && echo b >>empty && grep a empty && echo a >moved && mv moved other &&
    echo a >log && test ! -s /proc/$$/fd/6 && (! flock -n 8 && echo a >&8) 8>lock && ! flock -n lock true &&
    cd $memory && echo a >empty && echo lost 1<>weights && grep lost weights && echo a >new && mkdir -p a/b"
state | diff before - || fail "a candidate left its traces"
equal "$(cat "$memory/weights")" mine

check "echo ours 1<>$memory/shared"
equal "$(cat <&7)" ours
