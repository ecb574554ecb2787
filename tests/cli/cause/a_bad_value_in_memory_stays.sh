#!/bin/bash
# Any garbage in an index would fault at the same statement, but only the project's is mended by its fix.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

# reduce NAME EDIT: the project comes from the input, and the edit is its fix.
reduce() {
    mkdir "$1"
    cat >"$1/main.cu"
    expect 0 "$CURED" --error=illegal-address --build='nvcc -arch=sm_90 main.cu -o app' --run=./app -o "$1-out" "$1"
    has "$1-out" "faults on the project's bad value"
    expect 1 sh "$1-out/repro/repro.sh"
    sed -i "$2" "$1"-out/repro/*.cu
    expect 0 sh "$1-out/repro/repro.sh"
}

reduce written 's|= ~\(.*\);|= (int)~\1;|' <<'CODE'
struct Run { long first; unsigned steps[12]; };
__global__ void expand(const Run *runs, long *rows) {
    const Run &run = runs[blockIdx.x];
    unsigned step = run.steps[threadIdx.x];
    long distance = step / 2;
    if (step % 2) distance = ~(step / 2);
    rows[blockIdx.x * 12 + threadIdx.x] = run.first + distance;
}
__global__ void gather(const int *table, const long *rows, int *out) { out[threadIdx.x] = table[rows[threadIdx.x]]; }
int main() {
    Run host[2] = {{700}, {900}}, *runs;
    host[1].steps[9] = 1201;
    long *rows;
    int *table, *out;
    cudaMalloc(&runs, sizeof host);
    cudaMalloc(&rows, 24 * sizeof(long));
    cudaMalloc(&table, 4000);
    cudaMalloc(&out, 96);
    cudaMemset(table, 0, 4000);
    cudaMemcpy(runs, host, sizeof host, cudaMemcpyHostToDevice);
    expand<<<2, 12>>>(runs, rows);
    gather<<<1, 24>>>(table, rows, out);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE

reduce uploaded 's|<< 24|<< 4|' <<'CODE'
__global__ void gather(int *table, const int *rows) { table[0] = table[rows[threadIdx.x]]; }
void place(int *rows, const int *sizes) {
    for (int i = 0, end = 0; i < 4; i++) {
        rows[i] = (sizes[i] > 100 ? end << 24 : end) + sizes[i] % 7 * 300;
        end += sizes[i] / 4;
    }
}
int main() {
    int sizes[] = {7, 56, 105, 14}, host[4], *rows, *table;
    place(host, sizes);
    cudaMalloc(&table, 1024);
    cudaMalloc(&rows, sizeof host);
    cudaMemset(table, 0, 1024);
    cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice);
    gather<<<1, 4>>>(table, rows);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
