#include <cuda.h>
#include "common.cuh"

__global__ void gather(const __grid_constant__ CUtensorMap map, float *values) {
    __shared__ alignas(128) int staged[32];
    __shared__ unsigned long long arrival;
    unsigned to = __cvta_generic_to_shared(staged), barrier = __cvta_generic_to_shared(&arrival), is_there = 0;
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier));
        asm volatile("fence.proxy.async.shared::cta;");
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 128;" ::"r"(barrier));
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, 1}], [%2];"
                     ::"r"(to), "l"(&map), "r"(barrier) : "memory");
    }
    __syncthreads();
    while (!is_there) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(is_there) : "r"(barrier) : "memory");
    }
    values[threadIdx.x] = values[staged[threadIdx.x]];
}

int main() {
    int *slots = zeros<int>(64);
    float *values = zeros<float>(32);
    plan<<<1, 32>>>(slots + 32);
    CUtensorMap map;
    cuuint64_t sizes[] = {32, 2}, strides[] = {128};
    cuuint32_t box[] = {32, 1}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, slots, sizes, strides, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                           CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    gather<<<1, 32>>>(map, values);
    return finish(values);
}
