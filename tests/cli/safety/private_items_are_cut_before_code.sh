#!/bin/bash
# Arguments, long data and the -D values of a program of many units are cut first, so a stop at the first cut of the
# code finds them done.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
for unit in a b c d; do echo "int $unit(void) { return sizeof KEY; }" >project/$unit.c; done
{ seq -f 'hush%g' 300 && echo poison; } >project/rows.txt
cat >project/main.c <<'END'
#include <assert.h>
#include <stdio.h>
#include <string.h>
int a(void), b(void), c(void), d(void);
int main(int count, char **words) {
    char row[32];
    FILE *rows = fopen("rows.txt", "r");
    if (count != 4 || strcmp(words[1], "scan") || !a() || !b() || !c() || !d()) return 0;
    while (rows && fgets(row, sizeof row, rows)) assert(row[0] != 'p');
}
END
env --default-signal=INT "$CURED" --gpu=sm_90 -j1 --build='cc -DKEY=\"hushword\" *.c -o app' --run='./app scan hushname 4821' \
    --trace=trace -o out project >log 2>&1 &
private='"pass": ?"(restated-cause|[a-z]*-?data[a-z-]*|valued-defines|neutral-[a-z]*)"'
until grep -qsvE "$private" trace || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
kill -INT $! 2>/dev/null || true
wait $! || equal $? 130
equal "$(field out/result.json archive.complete)" true
lacks out/repro hush
has out/repro/repro.sh 'app scan x 1'

# The order holds however late the stop came.
grep -nvE "$private" trace | head -n 1 | cut -d: -f1 >first-cut
head -n "$(cat first-cut)" trace >early
has early '"data-lines"'
equal "$(grep -c '"neutral-arguments".*"accepted": \?true' early)" 3
