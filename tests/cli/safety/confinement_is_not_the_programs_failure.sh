#!/bin/bash
# A program can write /tmp and its old output. What follows a write that cured refused is no finding and no pass.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
"$PARTS/supervisor" can-intercept || skip "writes cannot be intercepted"
outside=$(mktemp -d -p /var/tmp)
temporary=$(mktemp -d -p /tmp)
trap 'rm -rf "$WORK" "$outside" "$temporary"' EXIT

mkdir project
truncate -s 2M project/out.bin
cat >project/main.c <<'END'
#include <stdio.h>
int main(int count, char **paths) {
    fputs("x", tmpfile());
    for (int i = 1; i < count; i++) {
        fputs("header", fopen(paths[i], "wb"));
    }
}
END
check() { expect "$1" "$CURED" check --gpu=sm_90 --build='cc main.c -o app' --run="$2" "${@:3}" project; }

check 0 "./app out.bin $temporary/new"
equal "$(stat -c %s project/out.bin)" $((2 << 20))
[ ! -e "$temporary/new" ] || fail "a later candidate would find this one's file"

check 125 "./app $outside/log"
has log "fails, but only after cured kept it from writing $outside/log"
check 125 "echo >$outside/log || exit 0; ./app /missing/log"
has log "passes, but only after cured kept it from writing $outside/log"
check 0 "./app $outside/log" --no-confine
# This write fails by hand too.
check 1 "./app $outside/missing/log"
has log SIGSEGV

echo mine >"$temporary/precious"
before=$(stat -c '%i %a %y' "$temporary/precious")
check 125 "rm -rf $temporary; ./app"
check 0 "./app $temporary/precious && grep header $temporary/precious && chmod 0 $temporary/precious"
equal "$(cat "$temporary/precious") $(stat -c '%i %a %y' "$temporary/precious")" "mine $before"
equal "$(ls -A "$temporary")" precious

check 125 ./app --build-timeout=1ms
has log "raise --build-timeout"
echo 'not C' >>project/main.c
check 125 ./app --build-timeout=1ms --error=build-error
has log "raise --build-timeout"

# CUDA cannot load what the program was kept from writing.
cat >project/main.c <<'END'
#include <cuda.h>
#include <stdio.h>
int main(int count, char **paths) {
    CUcontext context;
    CUmodule module;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    FILE *file = fopen(paths[1], "w");
    if (file) fputs(".version 7.8\n.target sm_90\n.address_size 64\n", file), fclose(file);
    return cuModuleLoad(&module, paths[1]) != CUDA_SUCCESS;
}
END
expect 125 "$CURED" check --gpu=sm_90 --build='nvcc -cudart none main.c -lcuda -o app' --run="./app $outside/kernel.ptx" project
has log "only after cured kept it from writing $outside/kernel.ptx"

# Nor can it allocate the size of a write that failed.
cat >project/main.c <<'END'
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <unistd.h>
int main(int count, char **paths) {
    int file = open(paths[1], O_RDWR | O_CREAT, 0600);
    void *device;
    return cudaMalloc(&device, write(file, "header", 6)) != cudaSuccess;
}
END
expect 125 "$CURED" check --gpu=sm_90 --build='nvcc main.c -o app' --run="./app $outside/weights" project
has log "only after cured kept it from writing $outside/weights"
