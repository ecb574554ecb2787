#!/bin/bash
# For bad clusters, and under the variables that steer the choice of an image, `check` on the model is undecided
# or names the error that a real GPU gives. Prints what the GPU does.
. "$(dirname "$0")/../lib.sh"
need_gpu
[ "$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sort -u)" = 9.0 ] || skip "the cases are for sm_90"

cat >main.cu <<'CODE'
#include <cstdio>
#include <cstdlib>
__global__ void plain() {}
__global__ void __cluster_dims__(2, 1, 1) paired() {}
int main(int, char **words) {
    unsigned blocks = atoi(words[2]);
    void *memory;
    cudaError_t first = cudaMalloc(&memory, 4);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {(unsigned)atoi(words[3]), 1, 1};
    cudaLaunchConfig_t launch = {blocks, 1, 0, 0, &cluster, cluster.val.clusterDim.x > 0};
    cudaLaunchKernelEx(&launch, *words[1] == '2' ? paired : plain);
    cudaError_t error = cudaGetLastError();
    printf("%s (allocation: %d, then: %d)\n", cudaGetErrorName(error), first, cudaDeviceSynchronize());
    return error != cudaSuccess;
}
CODE
nvcc -cudart shared -gencode arch=compute_90,code=sm_90 main.cu -o cubin
nvcc -cudart shared -gencode arch=compute_90,code=compute_90 main.cu -o ptx
nvcc -cudart shared -arch=sm_90 main.cu -o both
LD_LIBRARY_PATH=$(toolkit_of nvcc)/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH CUDA_CACHE_DISABLE=1

# The arguments: the kernel's own cluster, the grid, and the cluster that the launch asks for.
runs=('./cubin 2 4 0' './cubin 2 3 0' './cubin 0 3 2' './cubin 0 16 16' './cubin 0 9 9' './cubin 2 8 4')
for variable in CUDA_FORCE_PTX_JIT CUDA_FORCE_JIT CUDA_DISABLE_PTX_JIT CUDA_DISABLE_JIT; do
    runs+=("$variable=1 ./cubin 0 1 0" "$variable=1 ./ptx 0 1 0" "$variable=1 ./both 0 1 0")
done
wrong=0
for run in "${runs[@]}"; do
    real=$(sh -c "$run") || true
    status=0
    "$CURED" check --gpu=sm_90 -- sh -c "$run" >log 2>&1 || status=$?
    echo "$run => $real; check on the model exits with $status"
    case $status in
    0) [[ $real = cudaSuccess* ]] ;;
    1) grep -qw "${real%% *}" log ;;
    *) grep -q 'cannot decide' log ;;
    esac || wrong=$((wrong + 1))
done
equal "$wrong" 0
