#!/bin/bash
# test-aarch64.sh BUILD JOBS [CTEST-OPTION...]: cross-compiles all of cured into BUILD/aarch64, and runs the unit tests,
# the model and the probe under qemu-user. BUILD must hold this machine's own build.
set -euo pipefail

native=$(realpath "$1") jobs=$2
shift 2
root=$(realpath "$(dirname "$0")/..")
build=$native/aarch64
export CURED_SYSROOT=$build/sysroot

# The version whose headers this machine has, as they are the same for every architecture.
clang=$(printf '%s\n' /usr/lib/llvm-*/include/clang-c | grep -o '[0-9]\+' | sort -n | tail -n 1)
bash "$root/scripts/aarch64-sysroot.sh" "$CURED_SYSROOT" libjansson-dev libxxhash-dev libpcre2-dev libarchive-dev \
    libsqlite3-dev libdw-dev libelf-dev libzstd-dev liblz4-dev libcmocka-dev "libclang1-$clang"

# ASan's leak check cannot run under qemu-user, and its shadow memory is slow there.
[ -e "$build/compile_commands.json" ] ||
    cmake -S "$root" -B "$build" -DCMAKE_TOOLCHAIN_FILE="$root/cmake/aarch64.cmake" \
        -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$build/emulated/tests" \
        -DCURED_SANITIZERS='-fsanitize=undefined;-fno-sanitize-recover=all'
MAKEFLAGS=-s cmake --build "$build" --parallel "$jobs" --target all unit_tests

# The commands that the unit tests run are this machine's, so the parts that keep and watch them must be too.
ln -sfn "$native/lib" "$build/emulated/lib"
# qemu-user keeps the memory of every thread that has ended. That must fail a test, not the machine.
ulimit -v $((6 << 20))
export CURED_TEST_EMULATED=1 CURED_LIBCLANG=$CURED_SYSROOT/usr/lib/aarch64-linux-gnu/libclang-$clang.so.1
bash "$root/scripts/run-tests.sh" "$build" "$@"
