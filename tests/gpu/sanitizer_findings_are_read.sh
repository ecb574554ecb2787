#!/bin/bash
# Whatever compute-sanitizer reports is a finding with its statement, also in a child of the run command.
# The sanitizer's own reports are printed first, to show what cured had to read.
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project
cat >project/main.cu <<'CODE'
#include <cstdlib>
__global__ void stop(int *out) { if (!*out) __trap(); }
__global__ void peek(int *out, int at) { __shared__ int cells[32]; cells[threadIdx.x] = 1; __syncthreads(); *out = cells[at]; }
__global__ void shift(int *out) { __shared__ int cells[64]; cells[threadIdx.x] = 1; *out = cells[0]; }
__global__ void meet(int *out) { if (threadIdx.x < 17) __syncwarp(0xffff); *out = 1; }
int main(int, char **words) {
    int *out;
    cudaMalloc(&out, 4);
    cudaMemset(out, 0, 4);
    switch (*words[1]) {
    case 't': stop<<<1, 1>>>(out); break;
    case 'p': peek<<<1, 32>>>(out, atoi(words[2])); break;
    case 'r': shift<<<1, 64>>>(out); break;
    case 'm': meet<<<1, 32>>>(out); break;
    case 'h': if (cudaMalloc(&out, 1ull << 46)) cudaGetLastError(); break;
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
CODE
printf '#!/bin/sh\n./app peek 0\n./app peek 5000\nexit 0\n' >project/run.sh
chmod +x project/run.sh
nvcc -arch=native -lineinfo project/main.cu -o app
sanitizer=$(toolkit_of nvcc)/bin/compute-sanitizer
[ -x "$sanitizer" ] || sanitizer=$(command -v compute-sanitizer) || skip "no compute-sanitizer"
for run in 'memcheck trap' 'memcheck peek 33' 'memcheck peek 5000' 'memcheck peek -1' 'memcheck handled' \
    'racecheck race' 'racecheck trap' 'synccheck meet' 'initcheck trap'; do
    echo "--- $run"
    # shellcheck disable=SC2086 # the program's arguments
    timeout 60 "$sanitizer" --tool "${run%% *}" ./app ${run#* } || echo "--- exit status $?"
done

# check STATUS ERROR RUN
check() { expect "$1" "$CURED" check --build='nvcc -arch=native main.cu -o app' --error="$2" --run="$3" project; }
check 1 memcheck './app trap'
has log 'main\.cu:2'
check 1 memcheck './app peek 5000'
has log 'main\.cu:3'
check 1 memcheck ./run.sh
has log 'main\.cu:3'
check 1 race './app race'
has log 'main\.cu:4'
check 0 memcheck './app handled'
