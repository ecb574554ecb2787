#!/bin/bash
# A library computes the size of shared memory that is asked for. The reproducer has the size, and no library.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir tiles project
cat >tiles/tiles.h <<'CODE'
template <int Rows, int Stages> struct Tile { float cells[Rows][64][Stages]; };
template <class Storage> __global__ void multiply() {}
CODE
cat >project/main.cu <<'CODE'
#include <tiles.h>
int main() {
    int shared_bytes = sizeof(Tile<128, 4>);
    return cudaFuncSetAttribute(multiply<Tile<128, 4>>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
}
CODE

expect 0 "$CURED" --gpu=rtx4090 --library=tiles --build="nvcc -I$PWD/tiles main.cu -o app" -o out project
equal "$(field out/result.json status)" minimal
equal "$(field out/result.json libraries)" '[]'
equal "$(field out/result.json origin.line)" 4
at_most "$(field out/result.json after.lines)" 9
has out/repro 'shared_bytes = 131072'
has out/report.md '131,072 bytes.* 101,376'
