#include "common.cuh"

struct Batch {
    int rows;
    int **tables;
};

__device__ float *all_values;

__global__ void gather(Batch batch) { all_values[threadIdx.x] = all_values[batch.tables[batch.rows - 1][threadIdx.x]]; }

int main() {
    int *tables[] = {zeros<int>(32), zeros<int>(32)};
    float *values = zeros<float>(32);
    Batch batch{2, zeros<int *>(2)};
    cudaMemcpy(batch.tables, tables, sizeof tables, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(all_values, &values, sizeof values);
    plan<<<1, 32>>>(tables[1]);
    gather<<<1, 32>>>(batch);
    return finish(values);
}
