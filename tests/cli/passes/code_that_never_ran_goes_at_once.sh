#!/bin/bash
# A table of function pointers keeps all handlers reachable. One candidate removes those that did not run, in an
# optimised executable and in its shared library alike.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir project
{
    echo '#include <stdlib.h>'
    echo 'int level;'
    for n in $(seq 60); do
        printf 'static void handler%d(int n) {\n    for (int i = 0; i < n; i++)\n        level += %d * i + rand() %% 1;\n    level += %d;\n}\n' "$n" "$n" "$n"
    done
    echo "void (*handlers[])(int) = {$(seq -s, -f 'handler%g' 60)};"
} >project/handlers.c
cat >project/main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
extern int level;
extern void (*handlers[])(int);
int main(int count, char **words) {
    if (count != 2) {
        puts("never printed");
        return 2;
    }
    handlers[atoi(words[1])](0);
    fprintf(stderr, "level %d\n", level);
    abort();
}
END
build='cc -O2 -fPIC -shared handlers.c -o libhandlers.so && cc -O2 main.c -L. -lhandlers -o app'
"$CURED" --gpu=sm_90 -j1 --trace=trace --build="$build" --run='./app 41' --match='level 42' -o out project >log 2>&1 &
running=$!
until grep -qs '"unrun-code".*"same"' trace; do
    kill -0 $running 2>/dev/null || fail "no cut by coverage: $(cat log trace)"
    sleep 0.1
done
kill -TERM $running
wait $running || true
python3 - <<'END' || fail "$(cat trace)"
import json
cut = next(line for line in map(json.loads, open("trace")) if line["pass"] == "unrun-code")
saved = json.load(open("out/.cured/state/reduction.json"))["subject"]["judge"]["notes"]["coverage"]
ran = [number + 1 for number, mark in enumerate(saved["handlers.c"]) if mark == "+"]
assert ran and all(208 <= line <= 212 for line in ran), ran
assert saved["main.c"][6] == "-" and saved["main.c"][9] == "+", saved["main.c"]
assert cut["ruling"] == "same" and cut["tokens"] < 800, cut
END
