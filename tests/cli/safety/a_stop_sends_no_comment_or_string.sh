#!/bin/bash
# After an early stop, comments and strings go. A file that keeps a key, or a string in doubt, is withheld.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/main.c <<'END'
// hushed comment
#include <assert.h>
#include <stdio.h>
#include <string.h>
unsigned sum(void);
const char *password = "hushing horse battery", *url = "postgres://hushadmin:hushpw@db.example.org/orders";
const char *customer = "Hushmann GmbH", *card = "4111 2222 3333 4444", *same = "Hushmann GmbH", *other = "Hushfrau GmbH";
const char spelt[] = {'h', 'u', 's', 'h'}, *kernel = "__global__ void fill() { /* hushed */ } // hushing it\n";
#if 0
#ifdef OLD
ssh "hushword" // hushed
#endif
root@hushhost
#else
const int live;
#endif
int main(void) {
    printf("%s\t%5d%%\n", url, 7);
    if (strcmp(customer, same) || !strcmp(customer, other) || strlen(password) != 21 || sum() != SUM) return 0;
    assert(!"hushabye words");
}
END
cat >project/key.c <<'END'
/* hushed too */
static const char key[] = "hush4a7b9c2d8e", spare[] = "hush1z2y3w4v5u";
unsigned sum(void) { return SUM ? key[4] == '4' : 0; }
END
stop() {
    rm -rf out sent
    mkdir sent
    expect 0 "$CURED" --gpu=sm_90 --max-time=0.01 --build="cc -DSUM=$1 main.c key.c -o app" --run=./app -o out project
    tar -xzf out/repro.tar.gz -C sent
    cp out/result.json sent
    lacks sent "[Hh]ush| 3333 |'u', 's'"
    lacks out/repro 'hushed (comment|too)'
}

stop 0
equal "$(field out/result.json archive.complete)" true
has sent/repro/main.c '"%s\\t%5d%%\\n"'
has sent/repro/main.c '__global__ void fill'
has sent/repro/main.c 'int live'

stop 1
has out/repro/key.c hush4a7b9c2d8e
has log 'missing.*key.c'
lacks log 'send it'

# Plain words that cannot be blanked are no more to be sent.
sed -i 's/hush4a7b9c2d8e/hush4 horses/' project/key.c
stop 1
has log 'missing.*key.c'

# The failure is known by its message, so that needs no trial.
mkdir wrong
printf '#include <stdio.h>\nint main(void) { return !!printf("totals mismatch\\n"); } // hushed\n' >wrong/main.c
rm -r out
expect 0 "$CURED" --gpu=sm_90 --max-time=0.01 --build='cc main.c -o app' --run=./app --trace=trace -o out wrong
equal "$(field out/result.json archive.complete)" true
lacks trace 'another reason'

# Nothing cuts a test script.
printf '#!/bin/sh\nTOKEN=hushabye grep -q sum key.c\n' >test.sh
chmod +x test.sh
rm -r out
expect 0 "$CURED" --test=./test.sh --max-time=0.01 -o out project
has log 'missing.*interesting.sh'
tar -xzOf out/repro.tar.gz >all
lacks all hushabye
