#!/bin/bash
# --max-time and SIGTERM end whatever cured waits for, and a log hears from it meanwhile.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir project
cat >project/main.c <<'END'
#include <unistd.h>
int main(int count, char **words) {
    if (count > 1) sleep(10000);
    return *(volatile int *)0;
}
END

expect 125 "$CURED" check --gpu=sm_90 --max-time=1 --build='sleep 10000' project
has log 'the time is up'
expect 125 "$CURED" check --gpu=sm_90 --max-time=3 --timeout=3h --build='cc main.c -o app' --run='./app waits' project
has log 'the time is up'
expect 1 "$CURED" check --gpu=sm_90 --max-time=1h --build='cc main.c -o app' project
has log SIGSEGV

"$CURED" --gpu=sm_90 --build='sleep 10000' project >waiting.log 2>&1 &
running=$!
until [ "$(grep -c 'building a private copy' waiting.log)" -ge 2 ]; do
    kill -0 $running || fail "it ended by itself"
    sleep 0.2
done
kill -TERM $running
expect 130 wait $running
