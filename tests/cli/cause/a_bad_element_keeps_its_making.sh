#!/bin/bash
# Names do not lead from a kernel to the host's statement that made its index. The number does.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# reduce NAME EDIT: the project comes from the input, and the edit is its fix.
reduce() {
    mkdir "$1"
    cat >"$1/main.cu"
    expect 0 "$CURED" --build='nvcc -arch=sm_90 main.cu -o app' --run=./app -o "$1-out" "$1"
    cp -r "$1-out/repro" "$1-kept"
    sed -i -E "$2" "$1-out"/repro/*.cu
    expect 0 sh "$1-out/repro/repro.sh"
    has log 'no error'
}

# The bad day is made from a bad time, and thousands of good ones follow each. Only the last launch has that many.
reduce days 's|\* 1000000|* 1|' <<'CODE'
#include <cstdint>
#include <vector>
namespace book { using Day = std::uint32_t; }
using book::Day;
struct Fixing { float weight; Day day; };
template <class T> struct View { T *data; int size; };
__global__ void pay(View<Fixing> fixings, View<float> prices) {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i < fixings.size) prices.data[0] = prices.data[fixings.data[i].day];
}
long hours_of(int contract, int count) { return contract == 700 ? count * 1000000L : count; }
int main() {
    View<float> prices = {nullptr, 400};
    cudaMalloc(&prices.data, 400 * sizeof(float));
    cudaMemset(prices.data, 0, 400 * sizeof(float));
    for (int count : {100, 100, 100, 100, 100, 2000}) {
        std::vector<long> hours;
        for (int i = 0; i < count; i++) hours.push_back(hours_of(i, 4000 + i));
        std::vector<Fixing> host;
        for (long hour : hours) host.push_back({1.f, Day(hour / 24)});
        View<Fixing> fixings = {nullptr, count};
        cudaMalloc(&fixings.data, count * sizeof(Fixing));
        cudaMemcpy(fixings.data, host.data(), count * sizeof(Fixing), cudaMemcpyHostToDevice);
        pay<<<(count + 127) / 128, 128>>>(fixings, prices);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
lacks days-kept 'vector'

# The marker is meant to be there, so the mistake is in what should have removed it.
reduce marked 's|(erase\(.*\))\);|\1, links.end());|' <<'CODE'
#include <algorithm>
#include <vector>
__global__ void pull(const int *links, float *points) { points[0] = points[links[threadIdx.x]]; }
int main() {
    const int none = 1 << 30;
    std::vector<int> links;
    for (int i = 0; i < 4; i++) links.push_back(i);
    links[2] = none;
    links[3] = none;
    links.erase(std::remove(links.begin(), links.end(), none));
    int *on_device;
    float *points;
    cudaMalloc(&points, 16);
    cudaMemset(points, 0, 16);
    cudaMalloc(&on_device, 16);
    cudaMemcpy(on_device, links.data(), links.size() * sizeof(int), cudaMemcpyHostToDevice);
    pull<<<1, links.size()>>>(on_device, points);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE

# The number was right for the first batch. The second copy should have replaced it.
reduce stale 's|(second, [^,]*), cuda|\1 * sizeof(int), cuda|' <<'CODE'
__global__ void gather(const int *rows, float *table) { table[0] = table[rows[threadIdx.x]]; }
int main() {
    int first[4], second[4] = {}, *rows;
    for (int i = 0; i < 4; i++) first[i] = i * 100000000;
    float *table;
    cudaMalloc(&table, 16);
    cudaMemset(table, 0, 16);
    cudaMalloc(&rows, sizeof first);
    cudaMemcpy(rows, first, sizeof first, cudaMemcpyHostToDevice);
    cudaMemcpy(rows, second, 4, cudaMemcpyHostToDevice);
    gather<<<1, 4>>>(rows, table);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
