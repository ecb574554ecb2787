#include <cooperative_groups.h>
#include "common.cuh"

__global__ void gather(const int *slots, float *values) {
    __shared__ int staged[32];
    auto cluster = cooperative_groups::this_cluster();
    staged[threadIdx.x] = slots[threadIdx.x];
    cluster.sync();
    int slot = cluster.map_shared_rank(staged, cluster.block_rank() ^ 1)[threadIdx.x];
    cluster.sync();
    values[threadIdx.x] = values[slot];
}

int main() {
    int *slots = zeros<int>(32);
    float *values = zeros<float>(32);
    plan<<<1, 32>>>(slots);
    cudaLaunchAttribute pairs{};
    pairs.id = cudaLaunchAttributeClusterDimension;
    pairs.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {4, 32, 0, 0, &pairs, 1};
    cudaLaunchKernelEx(&config, gather, slots, values);
    return finish(values);
}
