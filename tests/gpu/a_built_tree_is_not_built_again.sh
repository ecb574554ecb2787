#!/bin/bash
# A kernel of a large tree that is already built is replayed after one compile. A mistake of the host needs them all.
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project
for n in $(seq 40); do echo "int part$n(void) { return $n; }" >"project/part$n.c"; done
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(tables C CUDA)
file(GLOB parts part*.c)
add_library(tables STATIC ${parts} lookup.cu)
add_executable(app main.cu)
target_link_libraries(app tables)
END
cat >project/lookup.cu <<'CU'
__global__ void number(long *slots) { slots[threadIdx.x] = (long)threadIdx.x << 36; }
template <int Scale> __global__ void lookup(const long *slots, int *table) { table[slots[threadIdx.x]] = Scale; }
void look_up(long *slots, int *table) {
    number<<<1, 2>>>(slots);
    lookup<3><<<1, 2>>>(slots, table);
}
CU
cat >project/main.cu <<'CU'
#include <cstdio>
void look_up(long *slots, int *table);
int main(int count, char **) {
    long *slots;
    int *table;
    cudaMalloc(&slots, 16);
    cudaMalloc(&table, 64);
    look_up(count > 1 ? nullptr : slots, table);
    cudaError_t error = cudaDeviceSynchronize();
    puts(cudaGetErrorString(error));
    return error != cudaSuccess;
}
CU
expect 0 cmake -S project -B project/build -DCMAKE_CUDA_ARCHITECTURES=90
expect 0 cmake --build project/build -j "$(nproc)"
state() { find project -type f -printf '%p %s %T@\n' | sort; }
state >before

expect 0 "$CURED" --run=build/app project
has log 'building 1 of its 42 objects again, for lookup'
lacks log 'all is built again'
has cured-out/repro '<< 36'
expect 1 sh cured-out/repro/repro.sh
has log 'illegal|address space'

expect 0 "$CURED" --run='build/app null' -o host project
has log 'all is built again'
has host/repro 'nullptr'
state | diff before - || fail "the project has changed"
