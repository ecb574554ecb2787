#include <cuda.h>
#include "common.cuh"

__global__ void gather(const int *slots, float *values) { values[threadIdx.x] = values[slots[1 << 19 | threadIdx.x]]; }

int main() {
    float *values = zeros<float>(32);
    const size_t page = 2 << 20;
    CUmemAllocationProp kind{};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUdeviceptr range;
    cuMemAddressReserve(&range, 8 * page, 0, 0, 0);
    for (size_t at = 0; at < 2 * page; at += page) {
        CUmemGenericAllocationHandle piece;
        cuMemCreate(&piece, page, &kind, 0);
        cuMemMap(range + at, page, 0, piece, 0);
    }
    CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cuMemSetAccess(range, 2 * page, &access, 1);
    plan<<<1, 32>>>((int *)(range + page));
    gather<<<1, 32>>>((int *)range, values);
    return finish(values);
}
