#!/bin/bash
# The reproducer overflows no buffer, though a cut that does would keep the error.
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
