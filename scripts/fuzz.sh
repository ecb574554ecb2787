#!/bin/bash
# fuzz.sh BUILD SECONDS JOBS: builds the fuzzers of tests/fuzz in BUILD/fuzz and runs each for that long. What they
# learn stays there for the next run.
set -euo pipefail

build=$1/fuzz seconds=$2 jobs=$3
root=$(dirname "$(realpath "$0")")/..
out=$build/out

# The newest, as ASan before 17 crashes on recent kernels. A clang may be installed without its runtime libraries.
find_clang() {
    for clang in $(compgen -c clang- | grep -x 'clang-[0-9]*' | sort -urV) clang; do
        if echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
            "$clang" -x c -fsanitize=fuzzer,address - -o "$build/clang-check" 2>/dev/null; then
            echo "$clang"
            return
        fi
    done
    echo "fuzz.sh: no clang can link libFuzzer; install clang and libclang-rt-dev" >&2
    return 1
}

# Binary seeds come from this machine's nvcc, so that they follow its formats.
compile_seeds() {
    local fatbins=$out/corpus/fatbin kernel=$root/tests/fuzz/seeds/kernel.cu
    mkdir -p "$fatbins" "$out/corpus/ptx"
    nvcc -arch=sm_80 -cubin "$kernel" -o "$fatbins/cubin"
    nvcc -arch=sm_80 -fatbin "$kernel" -o "$fatbins/fatbin"
    nvcc -arch=sm_80 -fatbin -Xfatbin -compress-all "$kernel" -o "$fatbins/packed"
    nvcc -arch=sm_80 -dc "$kernel" -o "$fatbins/object_with_a_long_name.o"
    ar rcS "$fatbins/archive" "$fatbins/object_with_a_long_name.o"
    nvcc -arch=sm_80 -ptx -G "$kernel" -o "$out/corpus/ptx/debug"
}

mkdir -p "$build"
if [ ! -e "$build/compile_commands.json" ]; then
    clang=$(find_clang)
    cmake -S "$root" -B "$build" -DCMAKE_C_COMPILER="$clang" -DCURED_FUZZERS=ON \
        -DCURED_SANITIZERS='-fsanitize=address,undefined,fuzzer-no-link;-fno-sanitize-recover=all;-gline-tables-only'
fi
MAKEFLAGS=-s cmake --build "$build" --parallel "$jobs" --target fuzzers
[ -e "$out/corpus/ptx/debug" ] || compile_seeds
bash "$root/tests/fuzz/run.sh" "$build/tests/fuzz" "$seconds" "$out" "$jobs"
