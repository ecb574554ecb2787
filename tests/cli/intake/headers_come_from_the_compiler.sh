#!/bin/bash
# A failure ends as one file, though it lies behind -iquote, #include_next, a pasted name and a precompiled header,
# and though objects made with -flto name the folders of earlier candidates.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir -p project/{quoted,first,second,third}
cd project
echo 'static int spare_half(int a) { return a / 2; }' >quoted/math.h
echo '#include_next <address.h>' | tee first/address.h >second/address.h
echo 'static int *volatile address = 0;' >third/address.h
echo 'static int spare_part(void) { return 1; }' >pasted_part.h
printf '#define TEXT(x) #x\n#define PART(x) TEXT(x##_part.h)\n#include PART(pasted)\n' >all.h
echo 'int other(void) { return 0; }' >other.c
cat >main.c <<'END'
#include "math.h"
#include <math.h>
#include <address.h>
int other(void);
int main(int count, char **words) {
    int spare = spare_half(count) + spare_part() + isnan(count * 1.0) + other();
    *address = 1;
    return spare;
}
END
cat >build.sh <<'END'
gcc -flto -g1 -c all.h
gcc -flto -include all.h -iquote quoted -Ifirst -Isecond -idirafter third main.c other.c -o app
END
cd ..

expect 0 "$CURED" --gpu=sm_90 -j1 project
equal "$(field cured-out/result.json status)" minimal
equal "$(cd cured-out/repro && echo *)" 'main.c repro.sh'
lacks cured-out/repro 'spare|other|include'
