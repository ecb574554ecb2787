#!/bin/bash
# A library of the project that holds the failing statement is reduced and counted; so is any with --deep.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir -p project/tiles
cat >project/tiles/tiles.h <<'CODE'
inline int unused_part() { return 1; }
inline void store(volatile int *tile) { *tile = 1; }
CODE
printf '#include <tiles.h>\nint main() { store(nullptr); }\n' >project/main.cpp

expect 0 "$CURED" --gpu=sm_90 --library=project/tiles --build='g++ -Itiles main.cpp -o app' -o own project
equal "$(field own/result.json origin.file)" tiles/tiles.h
equal "$(field own/result.json before.files)" 2
equal "$(field own/result.json libraries)" '[]'
lacks own/repro 'unused_part|#include'

mv project/tiles .
expect 0 "$CURED" --gpu=sm_90 --library=tiles --deep --build="g++ -I$PWD/tiles main.cpp -o app" -o deep project
equal "$(field deep/result.json libraries)" '[]'
lacks deep/repro 'unused_part|#include'
