#!/bin/bash
# The layout check of `make lint` accepts a sound tree, and names each way of spoiling it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir -p sound/scripts sound/reducer/{low,high}
printf 'reducer/low\nreducer/high\n' >sound/scripts/layers.txt
printf 'typedef struct Low {\n    int n;\n} Low;\ntypedef Array(Low) Lows;\n' >sound/reducer/low/a.h
echo '#include "low/a.h"' | tee sound/reducer/low/{a.c,b.h} >sound/reducer/high/c.h
expect 0 python3 "$ROOT/scripts/check-layout.py" sound

# refuses REGEX LINE FILE...: with that line added to the files, the check says so.
refuses() {
    rm -rf spoilt && cp -r sound spoilt && mkdir spoilt/reducer/new
    (cd spoilt/reducer && echo "$2" | tee -a "${@:3}" >/dev/null)
    expect 1 python3 "$ROOT/scripts/check-layout.py" spoilt
    has log "$1"
}

refuses 'low/b.h: includes reducer/high/c.h' '#include "high/c.h"' low/b.h
refuses 'include each other: .*low/a -> reducer/low/b' '#include "b.h"' low/a.c
refuses 'reducer/new: this folder is missing' '' new/d.c
refuses 'reducer/high: 23 .c files' '' high/{1..23}.c
refuses 'type Low is defined in' 'typedef enum Low { LOW } Low;' high/c.c
refuses 'type Lows is defined in' 'typedef Array(int) Lows;' high/c.c
