#!/bin/bash
# A library that the failure needs travels whole and uncounted, and one that it does not need goes.
# The library is a stand-in with CUTLASS's marker and notice, installed among the machine's packages.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

notice='/* NVIDIA CORPORATION. SPDX-License-Identifier: BSD-3-Clause */'
lib=site-packages/secret_cutlass/include
mkdir -p $lib/cute $lib/cutlass logging project
echo "$notice" >site-packages/secret_cutlass/LICENSE.txt
printf '%s\n' "$notice" '#define CUTE_HOST_DEVICE inline' >$lib/cute/config.hpp
printf '%s\n' "$notice" '#define CUTLASS_'{'MAJOR 4','MINOR 1','PATCH 0'} >$lib/cutlass/version.h
printf '%s\n' "$notice" 'int never_included();' >$lib/cute/other.hpp
cat >$lib/cute/tensor.hpp <<CODE
$notice
#pragma once
#include <cute/config.hpp>
namespace cute {
CUTE_HOST_DEVICE int unused_part() { return 1; }
CUTE_HOST_DEVICE void store(volatile int *tile, int value) { *tile = value; }
}
CODE
echo 'inline int own_helper() { return 7; }' >project/private.h
echo 'struct Logger { int lines; void add(int count) { lines += count; } };' >logging/logger.h
cat >project/main.cpp <<'CODE'
#include <cute/tensor.hpp>
#include <logger.h>
#include "private.h"
int main() {
    Logger logger{};
    logger.add(own_helper());
    int *secret_tile = nullptr;
    cute::store(secret_tile, 2);
}
CODE

expect 0 "$CURED" --gpu=sm_90 --anonymize --library=logging -o out \
    --build="g++ -I$PWD/$lib -I$PWD/logging main.cpp -o app" project
equal "$(field out/result.json status)" minimal
equal "$(field out/result.json before.files)" 2
at_most "$(field out/result.json after.lines)" 5
equal "$(field out/result.json libraries)" '[{"name": "CUTLASS", "version": "4.1.0", "folder": "cutlass/", "files": 2}]'
cmp $lib/cute/tensor.hpp out/repro/cutlass/include/cute/tensor.hpp
cmp site-packages/secret_cutlass/LICENSE.txt out/repro/cutlass/LICENSE.txt
has out/report.md '#include <cute/tensor.hpp>'
has out/report.md 'CUTLASS 4\.1\.0'
lacks out/report.md 'unused_part|secret'
lacks out/repro 'never_included|own_helper|Logger|secret'
rm -r site-packages
expect 0 "$CURED" verify out
