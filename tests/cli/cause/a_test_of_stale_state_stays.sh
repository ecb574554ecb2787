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

# A test that skips nothing, or only what lies behind arithmetic, has no part in it.
mkdir frames
cat >frames/frames.cpp <<'END'
#include <cuda_runtime.h>
struct Coder {
    char *room = nullptr, *data = nullptr;
    int width = 0, capacity = 0, is_ready = 0;
    void prepare(int pixels) {
        if (is_ready) return;
        width = pixels;
        is_ready = 1;
    }
    void reserve(int bytes) {
        if (bytes > capacity) {
            cudaMalloc(&room, bytes);
            if (!room) return;
            capacity = bytes;
        }
        data = room;
    }
};
int main() {
    Coder coder;
    coder.prepare(100);
    coder.prepare(100);
    coder.reserve(coder.width * 3);
    int row = coder.width * 4;
    return cudaMemset(coder.data, 0, row);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='nvcc frames.cpp -o app' --run=./app -o beside frames
lacks beside/repro 'is_ready|capacity'
has beside/repro 'width \* 4'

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

# A cache hands out what it made for another size, since its key leaves the size out.
mkdir cache
cat >cache/cache.cpp <<'END'
#include <cuda_runtime.h>
#include <map>
std::map<int, char *> rooms;
int key_of(int layer, int bytes) { return layer * 4096; }
char *room_for(int layer, int bytes) {
    int key = key_of(layer, bytes);
    if (rooms.count(key)) return rooms[key];
    char *room;
    cudaMalloc(&room, bytes);
    rooms[key] = room;
    return room;
}
int main() {
    room_for(1, 100);
    return cudaMemset(room_for(1, 300), 0, 300);
}
END
expect 0 "$CURED" --gpu="$GPU" -j1 --build='nvcc cache.cpp -o app' --run=./app -o keyed cache
has keyed/repro 'layer \* 4096'
has keyed/repro 'count\(key\)'
