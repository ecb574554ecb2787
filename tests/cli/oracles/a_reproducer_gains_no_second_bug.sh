#!/bin/bash
# The reproducer overflows no buffer and reads nothing unwritten, though cuts that do would keep the error.
. "$(dirname "$0")/../../lib.sh"

mkdir name
echo 'gcc m.c -o app' >name/build.sh
cat >name/m.c <<'END'
#include <assert.h>
#include <stdio.h>
int main(void) {
    char name[64];
    int n;
    sscanf("convolution 200", "%63s %d", name, &n);
    assert(n < 100);
}
END
expect 0 "$CURED" --gpu=sm_90 -o name-out name
has name-out/repro '\b200\b'
g++ -fsanitize=address -x c++ name-out/repro/*.c* -o sanitized
expect 134 ./sanitized
has log 'Assertion'
lacks log AddressSanitizer

mkdir reserve
echo 'gcc m.c -o app' >reserve/build.sh
cat >reserve/m.c <<'END'
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    unsigned long memory[1];
    memset(memory, 64, 8);
    if (memory[0] < 3 * (count << 30)) abort();
}
END
diff -u reserve/m.c <(sed 's/3 \*/3UL */' reserve/m.c) >fix.diff || true
expect 0 "$CURED" --gpu=sm_90 --good-patch=fix.diff -o reserve-out reserve
has reserve-out/repro 'memset\(.*memory'
has reserve-out/report.md 'signed integer overflow'
