#!/bin/bash
# One GoogleTest binary has a kernel with a wrong result, and then one that faults and so spoils every later test.
# A night finds just those two bugs, and neither reproducer has the framework.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

need_gpu
[ -e /usr/include/gtest/gtest.h ] || skip "libgtest-dev is missing"
mkdir project
cat >project/cured.toml <<'END'
build = "nvcc -arch=native a.cu -lgtest -lgtest_main -o app"
tests = ["./app"]
END
cat >project/a.cu <<'END'
#include <gtest/gtest.h>
__global__ void count(int *total, int n) { if (threadIdx.x <= n) atomicAdd(total, 1); }
__global__ void store(int *out, size_t index) { out[index] = 1; }
class Kernels : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(cudaMalloc(&device, sizeof(int)), cudaSuccess);
        cudaMemset(device, 0, sizeof(int));
    }
    void TearDown() override { cudaFree(device); }
    int *device = nullptr;
};
TEST_F(Kernels, Counts) {
    count<<<1, 32>>>(device, 10);
    int total = 0;
    cudaMemcpy(&total, device, sizeof total, cudaMemcpyDeviceToHost);
    EXPECT_EQ(total, 10);
}
TEST_F(Kernels, Stores) {
    store<<<1, 1>>>(device, 1ull << 40);
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}
TEST_F(Kernels, Allocates) {}
END
expect 1 "$CURED" nightly --state=state -o out project
equal "$(field out/summary.json counts.new)" 2
for folder in out/bugs/*; do
    lacks "$folder/repro" 'gtest|TEST|EXPECT|ASSERT'
done
has out/bugs/illegal-address-*/repro 'store *<<<'
cd out/bugs/wrong-result-*/repro
expect 1 sh repro.sh
has "$WORK/log" '^=> 10$'
has "$WORK/log" '^=> 11$'
sed -i 's/threadIdx.x <= n/threadIdx.x < n/' ./*.cu
expect 0 sh repro.sh
