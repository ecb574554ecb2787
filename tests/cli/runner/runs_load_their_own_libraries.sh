#!/bin/bash
# The user's environment leads to the library of an earlier build. Candidates load their own all the same.
. "$(dirname "$0")/../../lib.sh"

mkdir -p project/lib installed
cat >project/table.cu <<'CUDA'
#include <cstdio>
__constant__ float table[4];
extern "C" int upload() {
    float values[8] = {};
    cudaError_t status = cudaMemcpyToSymbol(table, values, sizeof values);
    puts(cudaGetErrorString(status));
    return status;
}
CUDA
cat >project/main.c <<'C'
#include <dlfcn.h>
int main(void) {
    void *library = dlopen("libtable.so", RTLD_NOW);
    return library ? ((int (*)(void))dlsym(library, "upload"))() : 0;
}
C
echo 'nvcc -shared -Xcompiler -fPIC table.cu -o lib/libtable.so; cc main.c -ldl -o app' >project/build.sh
echo 'int upload(void) { return 0; }' | cc -shared -fPIC -xc - -o installed/libtable.so
cp installed/libtable.so project/lib

expect 1 env LD_LIBRARY_PATH="$WORK/installed:$WORK/project/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
    "$CURED" check --gpu="$GPU" project
has log 'table.cu:5, in upload'
lacks log 'leads to what was built'

# Without the project's own folder in the search path, a candidate that builds no library loads none.
expect 1 env LD_LIBRARY_PATH="$WORK/project/lib:/kept" PLUGIN="$WORK/project/lib/libtable.so" ELSE="$WORK/project" \
    "$CURED" check --gpu=sm_90 --match="^[^ ]*:lib:/kept\$" --run="echo \$LD_LIBRARY_PATH; ./app" project
has log 'PLUGIN leads to what was built in the project itself'
lacks log 'ELSE|LD_LIBRARY_PATH leads'
