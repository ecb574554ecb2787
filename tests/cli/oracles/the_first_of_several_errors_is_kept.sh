#!/bin/bash
# A build with two errors gives a reproducer of the first, which the project's own fix mends.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/a.cpp <<'CODE'
#define BOOL_SWITCH(condition, Name, ...)                                \
    [&] {                                                                \
        if (condition) { constexpr bool Name = true; __VA_ARGS__(); }    \
        else { constexpr bool Name = false; __VA_ARGS__(); }             \
    }()
struct key { int a; };
void note(int);
template <bool Wide, int Tile> void fill(int n) {
    note(n);
    static_assert(Tile * (Wide ? 8 : 4) <= 256, "the tile is too large");
}
void run(bool wide, int n) {
    constexpr int tile = 64;
    BOOL_SWITCH(wide, Wide, [&] {
        note(n);
        fill<Wide, tile>(n + 1);
    });
}
template <class T> int second(T k) { int b = k; return b; }
int main() { return second(key{}); }
CODE

expect 0 "$CURED" --error=build-error --build='nvcc -c a.cpp' -j2 -o out project
has log 'a.cpp:10'
lacks out/repro/a.cpp 'second|note|BOOL_SWITCH'
expect 0 "$CURED" verify out
sed -i 's/tile = 64/tile = 32/' out/repro/a.cpp
expect 0 sh out/repro/repro.sh

# Stopped before any cut, the reproducer still has both errors.
mv project/a.cpp project/a.cu
expect 0 "$CURED" --error=build-error --max-time=0.01 -o early project
has early/repro/a.cu second
expect 0 "$CURED" verify early

expect 1 "$CURED" check --error=build-error --build='nvcc -arch=sm_21 -c a.cu' project
has log 'has dropped sm_21: its oldest architecture is sm_[0-9]+'
