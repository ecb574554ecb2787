#!/bin/bash
# A check rejects a total. With a number in its place the error would stay and the bug would go, so the loop
# stays, and only the option that it reads becomes a number. This is C, which is instrumented in its own way.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir project
cat >project/a.c <<'END'
#include <assert.h>
#include <stdio.h>
#define TAKE(left) ((left) > 0 ? (left)-- : 0)
static int tile = 1;
static int covered(int size) {
    int spare = 0;
    int total = TAKE(spare);
    for (int i = 0; i < size / tile; i++) total += tile;
    return total;
}
int main(int argc, char **argv) {
    int size = 1;
    sscanf(argv[argc - 1], "%dx%d", &size, &tile);
    assert(covered(size) >= size);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='cc a.c -o app' --run='./app 1000x64' -o out project
has out/repro '1000'
lacks out/repro 'sscanf|argv'
expect 134 sh out/repro/repro.sh
sed -i 's,size / tile,(size + tile - 1) / tile,' out/repro/*.c
expect 0 sh out/repro/repro.sh
