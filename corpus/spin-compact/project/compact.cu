/* Zero suppression: keeps the detector channels whose charge is above the noise. */
#include <stdio.h>
#include <stdlib.h>
#include "scan.cuh"

static void cudaTry(cudaError_t rc, const char *what)
{
    if (rc != cudaSuccess)
    {
        fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(rc));
        exit(EXIT_FAILURE);
    }
}

__global__ void simulateCharge(int *charge, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        charge[i] = (i * 2654435761u) >> 22;
}

__global__ void markHits(const int *charge, int *isHit, int n, int threshold)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        isHit[i] = charge[i] > threshold;
}

__global__ void gatherHits(const int *isHit, const int *slot, int *channels, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && isHit[i])
        channels[slot[i]] = i;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 10000;
    int tiles = (n + TILE_SIZE - 1) / TILE_SIZE;
    int *charge, *isHit, *slot, *channels;
    ScanState *state, finished;

    cudaTry(cudaMalloc(&charge, n * sizeof(int)), "charge");
    cudaTry(cudaMalloc(&isHit, n * sizeof(int)), "isHit");
    cudaTry(cudaMalloc(&slot, n * sizeof(int)), "slot");
    cudaTry(cudaMalloc(&channels, n * sizeof(int)), "channels");
    cudaTry(cudaMalloc(&state, sizeof *state), "state");
    cudaTry(cudaMemset(state, 0, sizeof *state), "clear state");

    simulateCharge<<<tiles, TILE_SIZE>>>(charge, n);
    markHits<<<tiles, TILE_SIZE>>>(charge, isHit, n, 900);
    chainedScan<<<tiles, TILE_SIZE>>>(isHit, slot, n, state);
    gatherHits<<<tiles, TILE_SIZE>>>(isHit, slot, channels, n);
    cudaTry(cudaGetLastError(), "launch");

    cudaTry(cudaMemcpy(&finished, state, sizeof finished, cudaMemcpyDeviceToHost), "download");
    printf("%d of %d channels hit\n", finished.total, n);
    return 0;
}
