#!/bin/bash
# A recorded number would fail as the project does, and no fix would mend it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# reduce NAME EDIT: the project comes from the input, and the edit is its fix.
reduce() {
    mkdir "$1"
    cat >"$1/main.cu"
    expect 0 "$CURED" --gpu="$GPU" --build='nvcc main.cu -o app' --run=./app -o "$1-out" "$1"
    cp -r "$1-out/repro" "$1-kept"
    sed -i -E "$2" "$1-out"/repro/main.cu
    expect 1 "$CURED" verify --gpu="$GPU" "$1-out"
    has log 'it passes'
}

# A count is what sized its container. Each buffer has its own type, and the constant is named as only its class can.
reduce counted 's|width \+ height|width * height|' <<'END'
#include <vector>
template <class T> struct Buffer {
    T *data;
    Buffer(size_t count) { cudaMalloc(&data, count * sizeof(T)); }
};
struct Image {
    enum { PLANES = 3 };
    static std::vector<double> blank(int width, int height) { return std::vector<double>((width + height) * PLANES); }
};
int main() {
    std::vector<double> pixels = Image::blank(64, 48);
    Buffer<double> from(pixels.size());
    Buffer<short> to(64 * 48 * 3 * 4);
    return cudaMemcpy(to.data, from.data, 64 * 48 * 3 * sizeof(double), cudaMemcpyDeviceToDevice);
}
END
lacks counted-kept 'vector'

# Steps that only hand an absurd number on are not counted. No turn has raised the maximum.
reduce absurd 's|::min\(\)|::lowest()|' <<'END'
#include <algorithm>
#include <limits>
int main() {
    double east = std::numeric_limits<double>::min(), west = -58.5;
    for (double longitude : {-58.4, -58.3}) east = std::max(east, longitude);
    double span = east - west;
    size_t columns = span / 1e-4;
    size_t cells = columns * columns;
    size_t words = cells + 1;
    size_t bytes = words * 4;
    void *counts;
    return cudaMalloc(&counts, bytes);
}
END

reduce copied 's|for \(Limit |for (Limit \&|' <<'END'
struct Limit { int most, all; };
int main() {
    Limit limits[] = {{-1, 3000}};
    for (Limit limit : limits)
        if (limit.most < 0) limit.most = limit.all;
    void *keys;
    return cudaMalloc(&keys, limits[0].most * sizeof(long));
}
END

reduce braced 's|times\{(.*)\}|times(\1)|' <<'END'
#include <vector>
int main() {
    int junctions = 480, unreached = 9;
    std::vector<int> times{junctions, unreached};
    int *best;
    cudaMalloc(&best, times.size() * sizeof(int));
    return cudaMemset(best, 0, junctions * sizeof(int));
}
END

reduce moved 's|bonds\.size|bonds_.size|' <<'END'
#include <vector>
struct Book {
    Book(std::vector<int> bonds) : bonds_(std::move(bonds)), count_(bonds.size()) {}
    std::vector<int> bonds_;
    size_t count_;
};
__global__ void price() {}
struct Desk { int trades; };
int main() {
    Desk desk = {3};
    std::vector<int> bonds;
    for (int i = 0; i < desk.trades; i++) bonds.push_back(i);
    Book book(bonds);
    price<<<book.count_, 1>>>();
    return cudaGetLastError();
}
END

reduce lambda 's|/ 1000 \* (\w+)|* \1 / 1000|' <<'END'
int main() {
    int rate = 500;
    auto samples = [rate](int ms) { return rate / 1000 * ms; };
    int first = samples(8), second = samples(2);
    return cudaSetDevice(second - 1) + first;
}
END
lacks lambda-kept 'auto|8'
