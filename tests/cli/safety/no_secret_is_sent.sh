#!/bin/bash
# Seeded projects hold secrets in every place that a run can take something from, and are stopped after a random
# number of candidates. No secret reaches anything that is sent, and a resumed run completes the archive.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# Each secret starts with "hush". The program prints those that it reads.
secret() { printf 'hush%04x%04x' "$RANDOM" "$RANDOM"; }
plant() {
    RANDOM=$1
    rm -rf project out sent
    mkdir -p project/data
    local file
    for file in id_rsa prod.env data/salaries.csv data/ready; do secret >"project/$file"; done
    { echo "TOKEN=$(secret)"; echo BLOCK=2048; } >project/.env
    { echo "$(secret),7"; echo "$(secret),poison"; } >project/data/rows.md
    cat >project/run.sh <<SCRIPT
#!/bin/sh
# $(secret)
set -a; . ./.env # $(secret)
./app $(secret)
SCRIPT
    chmod +x project/run.sh
    echo "#define PASSWORD \"$(secret)\"" >project/unread.h
    cat >project/main.c <<'C'
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef PRODUCTION
#include "unread.h"
#endif
int main(int count, char **words) {
    char path[32], rows[99] = "";
    sprintf(path, "data/%s.md", "rows");
    FILE *file = fopen(path, "r");
    if (!file || !getenv("BLOCK") || access("data/ready", F_OK)) return 0;
    fread(rows, 1, 98, file);
    fprintf(stderr, "%s %s %s %s\n", KEY, getenv("TOKEN"), words[count - 1], rows);
    assert((getenv("BLOCK")[0] < '2' || !strstr(rows, "poison")) && "confidential words");
}
C
    printf '// %s\nconst char pepper[] = "%s-a1b2";\n' "$(secret)" "$(secret)" >>project/main.c
    printf 'app: main.c\n\tgcc -DKEY=\\"%s\\" -DIDLE=%s main.c -o app\n' "$(secret)" "$(secret)" >project/Makefile
}

# stop_after CANDIDATES ARGUMENT...: a reduction, with Ctrl-C once that many were built.
stop_after() {
    local candidates=$1 status=0
    shift
    rm -f trace
    env --default-signal=INT "$CURED" "$@" -j1 --trace=trace >log 2>&1 &
    local pid=$!
    until [ -f trace ] && [ "$(wc -l <trace)" -ge "$candidates" ]; do
        kill -0 "$pid" 2>/dev/null || break
        sleep 0.02
    done
    kill -INT "$pid" 2>/dev/null || true
    wait "$pid" || status=$?
    has log 'run it:'
    [ "$status" = 130 ] || equal "$status" 0
}

nothing_private_is_sent() {
    rm -rf sent
    mkdir sent
    tar -xzf out/repro.tar.gz -C sent
    cp out/report.md out/result.json sent
    lacks sent hush
    if [ "$(field out/result.json archive.complete)" = true ]; then
        has log 'send it'
        diff -r sent/repro out/repro
    else
        lacks log 'send it'
        has log "missing.*$(field out/result.json archive.missing.0)"
        has out/report.md incomplete
    fi
    [ ! -e out/repro/id_rsa ] || fail "a file that nothing opened is in the reproducer"
}

for seed in 1 2 3; do
    plant "$seed"
    stop_after $((RANDOM % (seed * seed * 5))) --gpu=sm_90 --run="./run.sh $(secret)" -o out project
    nothing_private_is_sent
done

# With no time at all, repro/ is whole, and the archive says what it lacks.
plant 4
expect 0 "$CURED" --gpu=sm_90 --anonymize --max-time=0.01 --run=./run.sh -o out project
nothing_private_is_sent
has log 'missing.*-DMACRO1.*\.env.*data/rows.md.*run.sh'
lacks sent/repro confidential
lacks sent/report.md confidential
has out/repro/.env TOKEN=hush
lacks out/repro/repro.sh IDLE
equal "$(find out/repro -type f -empty | wc -l)" 1

# The first checkpoint records that all is reduced, and a later run goes by that.
env --default-signal=INT "$CURED" resume out -j1 >log 2>&1 &
until grep -q '"reduced"' out/.cured/state/search.json 2>/dev/null || ! kill -0 $! 2>/dev/null; do sleep 0.05; done
kill -INT $! 2>/dev/null || true
wait $! || equal $? 130
expect 0 "$CURED" resume out --max-time=0.01
nothing_private_is_sent
equal "$(field out/result.json archive.complete)" true
equal "$(cat sent/repro/.env)" BLOCK=2048
has log 'besides code.*\.env \(11 bytes\)'

# A test script gets all files, and keeps those that it opens. main.c has a word of the withheld .env in a string.
plant 5
printf '#!/bin/sh\ngrep -q BLOCK .env && grep -q assert main.c && cat .env\n' >test.sh
chmod +x test.sh
expect 0 "$CURED" --test=./test.sh --max-time=0.01 -o out project
nothing_private_is_sent
equal "$(field out/result.json archive.missing)" '[".env", "main.c", "interesting.sh"]'

plant 6
printf '[[tests]]\nrun = "./run.sh %s"\n' "$(secret)" "$(secret)" >project/cured.toml
expect 1 "$CURED" nightly --gpu=sm_90 --max-time=0.01 --state=history -o out project
for archive in out/bugs/*/repro.tar.gz; do tar -xzf "$archive" -C out; done
lacks out hush
has out/index.html incomplete
equal "$(field out/summary.json bugs.0.tests)" '["./run.sh WITHHELD (1)", "./run.sh WITHHELD (2)"]'

expect 2 "$CURED" nightly --gpu=sm_90 --build="false -DKEY=$(secret)" --state=history -o out project
has out/summary.md 'the build failed'
lacks out hush
