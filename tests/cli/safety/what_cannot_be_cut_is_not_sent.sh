#!/bin/bash
# A file that the failure needs whole stays out of the archive, and no neighbour of a needed value is in it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >reader.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char bytes[3 << 20];
int main(int count, char **words) {
    size_t size = fread(bytes, 1, sizeof bytes, fopen(words[1], "rb"));
    if (size == strtoul(words[2], NULL, 10) && memmem(bytes, size, "poison", 6)) abort();
}
END
# A test script reads the files, so that no cut of the code can free the failure of them.
cc -D_GNU_SOURCE reader.c -o reader
echo 'int unused;' >project/a.c
reduce() {
    rm -rf out sent
    mkdir sent
    printf '#!/bin/sh\n[ -e %s ] && ! "%s" %s %s\n' "$1" "$WORK/reader" "$1" "$(stat -c %s "project/$1")" >test.sh
    chmod +x test.sh
    expect 0 "$CURED" -j1 --test=./test.sh -o out project
    equal "$(field out/result.json status)" minimal
    tar -xzf out/repro.tar.gz -C sent
    lacks sent hush
    rm "project/$1"
}

{ seq -f 'hush%g,' 150; echo poison; seq -f 'hush%g,' 150; } >project/rows.csv
reduce rows.csv
has sent/repro/rows.csv poison

{ seq -f 'hush%03g' 150; echo 'poison '; seq -f 'hush%03g' 150; } | tr '\n' '\0' >project/rows.bin
reduce rows.bin
has sent/repro/rows.bin poison

{ echo poison; seq -f 'hush%g' 150000; } >project/large.csv
reduce large.csv
equal "$(field out/result.json archive.missing)" '["large.csv", "interesting.sh"]'
has log 'cannot cut it .*large.csv'
lacks log 'send it'
has out/repro/large.csv hush

cp reader project/libhush.so
rm -rf out
printf '#!/bin/sh\nPASSWORD=hushabye cmp -s libhush.so "%s"\n' "$WORK/reader" >test.sh
expect 0 "$CURED" -j1 --test=./test.sh -o out project
equal "$(field out/result.json archive.missing)" '["libhush.so", "interesting.sh"]'
equal "$(tar -tzf out/repro.tar.gz | grep -cE 'libhush|interesting')" 0
lacks out/report.md hushabye
has out/repro/interesting.sh hushabye
expect 0 "$CURED" verify out
