#!/bin/bash
# A marker that is left in a table would fault without the kernel that should have replaced it, but the fix is there.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# reduce NAME EDIT: the project comes from the input, and the edit is its fix.
reduce() {
    mkdir "$1"
    cat >"$1/main.cu"
    expect 0 "$CURED" --build='nvcc -arch=sm_90 main.cu -o app' --run=./app -o "$1-out" "$1"
    has "$1-out/report.md" 'assign stored other elements there \(main.cu:[0-9]+\), and skipped that one'
    sed -i -E "$2" "$1-out"/repro/*.cu
    expect 0 sh "$1-out/repro/repro.sh"
    has log 'no error'
}

# The host fills the table, and its grid falls short of the element by far.
reduce short 's|count / 64|(count + 63) / 64|' <<'CODE'
__global__ void assign(unsigned *rows, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) rows[i] = i * i % 7;
}
__global__ void gather(const unsigned *rows, int *table) { *table = table[rows[90]]; }
int main() {
    int count = 100, *table;
    unsigned *rows;
    cudaMalloc(&table, 64);
    cudaMalloc(&rows, 400);
    cudaMemset(rows, 0xff, 400);
    assign<<<count / 64, 64>>>(rows, count);
    gather<<<1, 1>>>(rows, table);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
lacks short-out/repro '% 7'

# Here a kernel fills it, but a replay would turn the count that is too small into a number.
reduce halved 's|bytes / 8|bytes / 4|' <<'CODE'
__global__ void clear(unsigned *rows) { rows[threadIdx.x] = ~0u; }
__global__ void assign(unsigned *rows, int count) { if (threadIdx.x < count) rows[threadIdx.x] = 1; }
__global__ void gather(const unsigned *rows, int *table) { *table = table[rows[20]]; }
int main() {
    int bytes = 128, *table;
    unsigned *rows;
    cudaMalloc(&table, 64);
    cudaMalloc(&rows, bytes);
    clear<<<1, 32>>>(rows);
    assign<<<1, 32>>>(rows, bytes / 8);
    gather<<<1, 1>>>(rows, table);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE

# The test is to blame, so this is a replay. An empty row would be skipped for another reason.
reduce partial 's|\(page \+ 1\) \* kTokens <=|page * kTokens <|' <<'CODE'
constexpr int kTokens = 16;
struct Cache { int *pages, *lengths; };
__global__ void clear(Cache cache) { cache.pages[threadIdx.x] = 1 << 30; }
__global__ void assign(Cache cache) {
    int row = blockIdx.x, page = threadIdx.x;
    if ((page + 1) * kTokens <= cache.lengths[row]) cache.pages[row * 4 + page] = page;
}
__global__ void append(Cache cache, int *pool) { pool[cache.pages[4 + threadIdx.x]] = 1; }
int main() {
    int host[] = {0, 21}, *pool;
    Cache cache;
    cudaMalloc(&pool, 64);
    cudaMalloc(&cache.pages, 32);
    cudaMalloc(&cache.lengths, sizeof host);
    cudaMemcpy(cache.lengths, host, sizeof host, cudaMemcpyHostToDevice);
    clear<<<1, 8>>>(cache);
    assign<<<2, 4>>>(cache);
    append<<<1, 2>>>(cache, pool);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
has partial-out/repro 'kTokens = 16'
has partial-out/repro '__device__ Cache cache\{pages, lengths\}'
