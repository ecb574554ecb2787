#!/bin/bash
# The mistake is in no value of the failing statement: a flag or a capacity is stale, and an `if` believes it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# The test skips the allocation that would have mended the pointer.
cat >pool.cu <<'END'
struct Pool {
    char *data = nullptr;
    int capacity = 0;
    void reserve(int bytes) {
        if (bytes <= capacity) return;
        cudaMalloc(&data, bytes);
        capacity = bytes;
    }
    void trim() { cudaFree(data); }
};
int main() {
    Pool pool;
    pool.reserve(400);
    pool.trim();
    pool.reserve(300);
    return cudaMemset(pool.data, 0, 300);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 -o skipped pool.cu
sed -i -E 's,cudaFree\(((\w+\.)?)data\);,& \1capacity = 0;,' skipped/repro/*.cu
expect 1 "$CURED" verify --gpu="$GPU" skipped

# The test lets a call through that it was meant to turn away.
mkdir solver
cat >solver/a.c <<'END'
#include <stdlib.h>
struct Solver { int *history, has_history, steps; };
void start(struct Solver *s) { s->history = calloc(4, sizeof(int)); s->has_history = 1; }
void finish(struct Solver *s) { free(s->history); s->history = NULL; }
int restart(struct Solver *s) {
    if (s->steps > 9) return 2;
    if (!s->has_history) return 1;
    s->history[0] = 0;
    return 0;
}
int main(void) {
    struct Solver s = {0};
    start(&s);
    finish(&s);
    restart(&s);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='cc a.c -o app' --run=./app -o passed solver
lacks passed/repro 'steps'
sed -i -E 's,free\(((\w+(\.|->))?)history\);,& \1has_history = 0;,' passed/repro/*.c
expect 0 sh passed/repro/repro.sh
