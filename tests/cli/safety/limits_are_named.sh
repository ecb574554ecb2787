#!/bin/bash
# Past a limit cured refuses and names it; a large data file and .git are never copied.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

repeat() { for _ in $(seq "$1"); do printf '%b' "$2"; done; }
# A test script that finds nothing interesting ends a run with 1, as soon as the project is read.
printf '#!/bin/sh\nexit 1\n' >never
chmod +x never

mkdir deep
{
    echo '// {' && repeat 300 '#ifdef A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n"{"; }\n'
    repeat 256 '{' && repeat 256 '}'
} >deep/a.cu
expect 1 "$CURED" --test=./never deep
repeat 257 '{' >>deep/a.cu
expect 2 "$CURED" --test=./never deep
has log "a.cu:1802 nests more than 256 braces deep, which is cured's limit"

# Only under `make stress`: even links, the cheapest names to make, take 20 seconds.
if [ -n "${STRESS:-}" ]; then
    mkdir crowded
    python3 -c '
import os
os.chdir("crowded")
for number in range(500001):
    first = str(number - number % 50000)
    os.link(first, str(number)) if number % 50000 else open(first, "w").close()'
    expect 2 "$CURED" crowded
    has log "more than 500000 files, which is cured's limit"
fi

# Copying either large file would end cured at this limit on the files that it writes.
mkdir -p large/.git
truncate -s 1G large/.git/pack large/weights.bin
printf '#include <stdio.h>\nint main(void) { return fopen("weights.bin", "r") ? *(volatile int *)0 : 0; }\n' >large/main.c
ulimit -f $((100 << 10))
expect 1 "$CURED" check --gpu=sm_90 --build='cc main.c -o app' --run=./app large
has log SIGSEGV
