#!/bin/bash
# The product's main path, on a CMake project whose error is reported by the wrong operator.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cp -r "$CORPUS/perception/project" project
snapshot() { find project -printf '%p %s %T@\n' | sort; }
before=$(snapshot)

mkdir tmp
expect 0 env TMPDIR="$WORK/tmp" "$CURED" --error=no-kernel-image project
equal "$(snapshot)" "$before"
equal "$(ls -A tmp)" ""
lacks log $'\033'

result=cured-out/result.json
equal "$(field $result status)" minimal
equal "$(field $result error)" cudaErrorNoKernelImageForDevice
equal "$(field $result origin.kernel)" voxel_pool_kernel
equal "$(field $result origin.file)" plugins/voxel_pool/voxel_pool.cu
equal "$(field $result before.files)" 19
equal "$(field $result after.files)" 1
at_most "$(field $result after.tokens)" 61
has cured-out/repro 'voxel_pool_kernel<<<'
equal "$(grep -c 'NVCC' cured-out/repro/repro.sh)" 1
lacks cured-out/report.md "$WORK"
tar -tzf cured-out/repro.tar.gz >listing
has listing 'repro/repro.sh'

expect 0 "$CURED" verify cured-out
expect 1 "$CURED" verify --gpu=sm_87 cured-out
expect 2 "$CURED" --error=no-kernel-image project
has log 'earlier run'
