#!/bin/bash
# A project that builds only a plugin, for the wrong GPU, reduces to one file that needs no Python.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/scale.cu <<'CUDA'
__global__ void scale_kernel(float *values, int count, float factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] *= factor;
}

extern "C" const char *scale(int count) {
    float *values;
    cudaMalloc(&values, count * sizeof(float));
    scale_kernel<<<(count + 127) / 128, 128>>>(values, count, 2);
    cudaError_t status = cudaGetLastError();
    return status ? cudaGetErrorString(status) : nullptr;
}
CUDA
printf 'libscale.so: scale.cu\n\t%s\n' \
    'nvcc -O2 -gencode arch=compute_87,code=sm_87 -Xcompiler -fPIC -shared scale.cu -o libscale.so' >project/Makefile
cat >project/run.py <<'PYTHON'
import ctypes, sys

plugin = ctypes.CDLL("./libscale.so")
plugin.scale.restype = ctypes.c_char_p
if error := plugin.scale(1000):
    sys.exit(error.decode())
PYTHON

expect 0 "$CURED" --gpu="$GPU" --error=no-kernel-image --run='python3 run.py' project
equal "$(field cured-out/result.json origin.kernel)" scale_kernel
equal "$(find cured-out/repro -type f ! -name repro.sh | wc -l)" 1
has cured-out/repro 'scale_kernel<<<1, 1>>>'
has cured-out/repro/repro.sh 'code=sm_87'
lacks cured-out/repro 'python|fPIC|-shared|-O2'
