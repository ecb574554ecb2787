#!/bin/bash
# A number that only stands for an element, or for a count, would fail as the project does, and no fix would mend it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# reduce NAME EDIT: the project comes from the input, and the edit is its fix.
reduce() {
    mkdir "$1"
    cat >"$1/main.cpp"
    expect 0 "$CURED" --gpu="$GPU" --build='nvcc main.cpp -o app' --run=./app -o "$1-out" "$1"
    cp -r "$1-out/repro" "$1-kept"
    sed -i -E "$2" "$1-out"/repro/main.c*
    expect 1 "$CURED" verify --gpu="$GPU" "$1-out"
    has log 'it passes'
}

# The element is followed to what was stored, also through a pair, and so the cause can still be restated.
reduce listed 's|/ 1000 \* (\w+)|* \1 / 1000|' <<'END'
#include <cuda_runtime.h>
#include <vector>
std::vector<int> windows(int rate, int ms) {
    std::vector<int> lengths;
    lengths.push_back(rate / 1000 * ms);
    return lengths;
}
int choose(int length) {
    auto key = std::make_pair(length, 1);
    return cudaSetDevice(length - key.second);
}
int main() {
    int status = 0;
    for (int length : windows(500, 2)) status = choose(length);
    return status;
}
END
lacks listed-kept 'vector'

# Nothing has stored the element that is read.
reduce unset 's|v < |v <= |' <<'END'
#include <cuda_runtime.h>
unsigned offsets[4];
void sum_up(unsigned count) {
    for (unsigned v = 1; v < count; v++) offsets[v] = offsets[v - 1] + 5;
}
int main() {
    sum_up(3);
    size_t edges = offsets[3] - offsets[2];
    void *messages;
    return cudaMalloc(&messages, edges * 256);
}
END

# The mistake is in the key under which a handle is stored.
reduce keyed 's|release\((\w+)\)|release(\1, 1)|' <<'END'
#include <cuda_runtime.h>
cudaEvent_t spare[2];
void release(cudaEvent_t event, int kind = 0) { spare[kind] = event; }
cudaEvent_t acquire(int kind) {
    cudaEvent_t event = spare[kind];
    if (!event) cudaEventCreateWithFlags(&event, kind ? cudaEventDisableTiming : cudaEventDefault);
    return event;
}
int main() {
    cudaEvent_t fence = acquire(1);
    release(fence);
    cudaEvent_t timer = acquire(0);
    cudaEventRecord(timer);
    cudaEventSynchronize(timer);
    float ms;
    return cudaEventElapsedTime(&ms, timer, timer);
}
END

# Of a maximum, only the turn that raised it counts.
reduce greatest 's|max<size_t>\((\w*length\w*) -|max<long>(\1 -|' <<'END'
#include <algorithm>
#include <cuda_runtime.h>
int main() {
    size_t most = 0;
    for (size_t length : {24, 21, 4, 20, 22, 23, 25}) {
        unsigned words = std::max<size_t>(length - 6, 0);
        most = std::max<size_t>(most, words);
    }
    void *table;
    return cudaMalloc(&table, most * 256);
}
END
lacks greatest-kept '= 2[0235]'
