#!/bin/bash
# The reproducer must not become a plain leak, or a plain copy of an owner.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# Memory runs out since a key is never equal to itself.
mkdir project
cat >project/a.cu <<'END'
struct Key {
    int size;
    bool operator==(const Key &other) const { return size < other.size; }
};
Key held{0};
void reserve(Key key) {
    if (held == key) return;
    void *memory;
    if (cudaMalloc(&memory, size_t(key.size) << 30)) exit(1);
    held = key;
}
int main() {
    held.size = 9;
    for (int turn = 0; turn < 100; turn++) reserve({4});
}
END
expect 0 "$CURED" --gpu=sm_90 --error=out-of-memory --build='nvcc a.cu -o app' project
sed -i 's/size < other/size == other/' cured-out/repro/*.c*
expect 1 "$CURED" verify --gpu=sm_90 cured-out
has log 'it passes'

# A move leaves its source alone.
cat >project/a.cu <<'END'
struct Buffer {
    float *cells;
    Buffer() { cudaMalloc(&cells, 64); }
    Buffer(Buffer &&other) : cells(other.cells) { other.uses = 0; }
    ~Buffer() { cudaFree(cells); }
    int uses = 1;
};
Buffer make() {
    Buffer first;
    return static_cast<Buffer &&>(first);
}
int main() { return cudaMemset(make().cells, 0, 64); }
END
expect 0 "$CURED" --gpu=sm_90 --build='nvcc a.cu -o app' -o moved project
sed -i 's/other.uses = 0/other.cells = nullptr/' moved/repro/*.c*
expect 1 "$CURED" verify --gpu=sm_90 moved
has log 'it passes'
