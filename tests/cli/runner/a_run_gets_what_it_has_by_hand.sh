#!/bin/bash
# The first run has the user's variables and standard input, and repro.sh states what the failure needs of them.
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/main.c <<'CODE'
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    const char *block = getenv("BLOCK"), *token = getenv("TOKEN"), *mode = getenv("MODE");
    int count = 0;
    if (!block || !token || !mode || scanf("%d", &count) != 1) return 0;
    puts(token);
    fflush(stdout);
    assert(token[0] != 'h' || count * atoi(block) <= 1024);
}
CODE
options=(--gpu=sm_90 --build='cc main.c -o app' -j1)
variables=(BLOCK=512 TOKEN=hunter2 MODE=internal-name UNUSED_KEY=swordfish)
cc project/main.c -o app
echo 3 >input

expect 1 env "${variables[@]}" "$CURED" check --gpu=sm_90 -- ./app <input

# A pipe that stays open holds nothing up, and keeps what the program did not read.
mkfifo open
exec 7<>open
echo unread >&7
expect 0 timeout 50 "$CURED" check --gpu=sm_90 -- ./app <open
read -r -t 5 line <&7
equal "$line" unread

(sleep 0.5 && echo 3) | stop_before_any_cut out env "${variables[@]}" "$CURED" "${options[@]}" project
has out/repro/repro.sh '^export TOKEN="\$\{TOKEN:\?\}"$'
has out/repro/repro.sh 'BLOCK=512 .*<repro.stdin'
has out/repro/repro.stdin '^3'
mkdir sent
tar -xzf out/repro.tar.gz -C sent
cp -R out/repro out/report.md out/result.json sent/
lacks sent 'hunter2|internal-name|swordfish|UNUSED_KEY'

expect 0 env TOKEN=hunter2 "$CURED" verify out
for command in verify resume; do
    expect 2 "$CURED" "$command" out
    has log 'needs .TOKEN'
done
expect 0 env TOKEN=hunter2 "$CURED" resume --max-time=1s out

# A variable that only the compiler reads is asked for too, and no other.
mkdir bin licensed
echo 'int main(void) { __builtin_trap(); }' >licensed/main.c
cat >bin/nvcc <<SCRIPT
#!/bin/sh
[ "\$LICENCE" = granted ] || { echo 'main.c:1:1: error: no licence'; exit 1; }
exec '$(command -v "${NVCC:-nvcc}")' "\$@"
SCRIPT
chmod +x bin/nvcc
stop_before_any_cut licensed-out env "${variables[@]}" LICENCE=granted NVCC="$WORK/bin/nvcc" \
    "$CURED" "${options[@]}" licensed
equal "$(grep '^export' licensed-out/repro/repro.sh)" "export LICENCE=\"\${LICENCE:?}\""
