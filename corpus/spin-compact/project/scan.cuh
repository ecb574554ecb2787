#ifndef SCAN_CUH
#define SCAN_CUH

#define TILE_SIZE 256

/* Shared by all tiles of one scan. Zero it before the launch. */
struct ScanState
{
    unsigned nextTicket;
    unsigned tilesDone;
    int      total;
};

__device__ inline int blockInclusiveScan(int value)
{
    __shared__ int sums[TILE_SIZE];
    sums[threadIdx.x] = value;
    __syncthreads();
    for (int step = 1; step < TILE_SIZE; step *= 2)
    {
        int left = threadIdx.x >= step ? sums[threadIdx.x - step] : 0;
        __syncthreads();
        sums[threadIdx.x] += left;
        __syncthreads();
    }
    return sums[threadIdx.x];
}

/* Adds a tile's sum to the running total, in tile order; returns the total before it. */
__device__ inline int chainTile(volatile ScanState *state, unsigned tile, int sum)
{
    while (state->tilesDone != tile)
        ;
    __threadfence();
    int before = state->total;
    state->total = before + sum;
    __threadfence();
    state->tilesDone = tile;
    return before;
}

/* Single-pass exclusive scan. */
__global__ void chainedScan(const int *in, int *out, int n, ScanState *state)
{
    __shared__ unsigned tile;
    __shared__ int base;
    if (threadIdx.x == 0)
        tile = atomicAdd(&state->nextTicket, 1);
    __syncthreads();

    int i = tile * TILE_SIZE + threadIdx.x;
    int value = i < n ? in[i] : 0;
    int inclusive = blockInclusiveScan(value);
    if (threadIdx.x == TILE_SIZE - 1)
        base = chainTile(state, tile, inclusive);
    __syncthreads();
    if (i < n)
        out[i] = base + inclusive - value;
}

#endif
