#!/bin/bash
# Any garbage in an index would fault at the same statement, but only the project's is mended by its fix.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/emulated_gpu.sh"
emulate_gpu

targets='-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -gencode arch=compute_90,code=compute_90'

# reduce NAME EDIT: the project comes from the input, and the edit is its fix. The state carries what is to stay.
reduce() {
    mkdir "$1"
    cat >"$1/main.cu"
    stop_before_any_cut "$1-out" "$CURED" --build="nvcc $targets main.cu -o app" --run=./app "$1"
    expect 0 "$CURED" resume "$1-out"
    has "$1-out" "the value on which its kernel faults"
    expect 1 sh "$1-out/repro/repro.sh"
    sed -i "$2" "$1"-out/repro/*.cu
    expect 0 sh "$1-out/repro/repro.sh"
    has log 'no error'
}

# The fix shows only while the atomic is on the element that is read.
reduce elected 's|(int \*)&|\&|' <<'CODE'
struct Axis { float2 range; };
__global__ void elect(const float *x, Axis axis, unsigned *first) {
    int bin = (x[threadIdx.x] - axis.range.x) / axis.range.y;
    atomicMin((int *)&first[bin], threadIdx.x);
}
__global__ void pick(float *x, const unsigned *first) { if (threadIdx.x == 3) x[0] = x[first[threadIdx.x]]; }
int main() {
    float host[] = {9, 9.5f}, *x;
    unsigned *first;
    cudaMalloc(&x, sizeof host);
    cudaMalloc(&first, 16);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemset(first, 0xff, 16);
    elect<<<1, 2>>>(x, {{3, 2}}, first);
    pick<<<1, 4>>>(x, first);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
has elected-out/repro ' axis\{3.0f, 2.0f\}'

# Without its stores to shared memory, the second kernel would give another odd number.
reduce relayed 's|= 5 + \(.*\);|= (5 + \1 + 7) \& ~7;|' <<'CODE'
__global__ void measure(const int *lengths, unsigned *sizes) { sizes[threadIdx.x] = 5 + lengths[threadIdx.x]; }
__global__ void scan(const unsigned *sizes, unsigned *starts) {
    __shared__ unsigned sums[4];
    unsigned t = threadIdx.x, own = sizes[t];
    sums[t] = own;
    __syncthreads();
    for (unsigned step = 1; step < 4; step *= 2) {
        unsigned left = t >= step ? sums[t - step] : 0;
        __syncthreads();
        sums[t] += left;
        __syncthreads();
    }
    starts[t] = sums[t] - own;
}
__global__ void stamp(const unsigned *starts, char *records) { *(long *)(records + starts[threadIdx.x]) = 1; }
int main() {
    int host[] = {14, 3, 3, 3}, *lengths;
    unsigned *sizes, *starts;
    char *records;
    cudaMalloc(&lengths, sizeof host);
    cudaMalloc(&sizes, 16);
    cudaMalloc(&starts, 16);
    cudaMalloc(&records, 256);
    cudaMemcpy(lengths, host, sizeof host, cudaMemcpyHostToDevice);
    measure<<<1, 4>>>(lengths, sizes);
    scan<<<1, 4>>>(sizes, starts);
    stamp<<<1, 4>>>(starts, records);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE

# The remainder changes no bit of the bad value.
reduce wrapped 's|c % n|(c % n + n) % n|' <<'CODE'
__global__ void place(const int *steps, int n, unsigned *cells) {
    int id = 0;
    for (int d = 0; d < 2; d++) {
        int c = steps[d];
        id = id * n + c % n;
    }
    *cells = id;
}
__global__ void count(const unsigned *cells, int *bins) { bins[*cells]++; }
int main() {
    int host[] = {-1, 3}, *steps, *bins;
    unsigned *cells;
    cudaMalloc(&steps, sizeof host);
    cudaMalloc(&cells, 4);
    cudaMalloc(&bins, 256);
    cudaMemcpy(steps, host, sizeof host, cudaMemcpyHostToDevice);
    place<<<1, 1>>>(steps, 8, cells);
    count<<<1, 1>>>(cells, bins);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE

# The sum has more terms than are followed, and the mistake is in a helper of the kernel that wrote them.
reduce summed 's|+ 3) / 4 \* 4|+ 7) / 8 * 8|' <<'CODE'
__device__ unsigned padded(unsigned length) { return (length + 3) / 4 * 4; }
__global__ void measure(const unsigned *lengths, unsigned *sizes) { sizes[threadIdx.x] = padded(lengths[threadIdx.x]); }
__global__ void add(const unsigned *sizes, int n, unsigned *end) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) sum += sizes[i];
    *end = sum;
}
__global__ void stamp(const unsigned *end, char *records) { *(long *)(records + *end) = 1; }
int main() {
    unsigned host[] = {12, 8, 8, 8, 8, 8, 8, 8}, *lengths, *sizes, *end;
    char *records;
    cudaMalloc(&lengths, sizeof host);
    cudaMalloc(&sizes, sizeof host);
    cudaMalloc(&end, 4);
    cudaMalloc(&records, 256);
    cudaMemcpy(lengths, host, sizeof host, cudaMemcpyHostToDevice);
    measure<<<1, 8>>>(lengths, sizes);
    add<<<1, 1>>>(sizes, 8, end);
    stamp<<<1, 1>>>(end, records);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE

reduce uploaded 's|<< 24|<< 4|' <<'CODE'
__device__ const int *rows_of;
__global__ void gather(int *table) { table[0] = table[rows_of[threadIdx.x]]; }
void place(int *rows, const int *sizes) {
    for (int i = 0, end = 0; i < 4; i++) {
        rows[i] = (sizes[i] > 100 ? end << 24 : end) + sizes[i] % 7 * 300;
        end += sizes[i] / 4;
    }
}
int main() {
    int sizes[] = {56, 105, 7, 14}, host[4], *rows, *table;
    place(host, sizes);
    cudaMalloc(&table, 1024);
    cudaMalloc(&rows, sizeof host);
    cudaMemset(table, 0, 1024);
    cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(rows_of, &rows, sizeof rows);
    gather<<<1, 4>>>(table);
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
