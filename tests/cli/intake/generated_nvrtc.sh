#!/bin/bash
# Source that NVRTC refuses inside Python ends as the statement that it refuses, with the option that matters.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

python3 -c 'import ctypes; ctypes.CDLL("libnvrtc.so")' 2>/dev/null || skip "no NVRTC"

cat >compile.py <<'PYTHON'
import ctypes, sys

source = b"""
__device__ float square(float x) { return x * x; }
extern "C" __global__ void clear(float *out) { out[threadIdx.x] = 0; }
extern "C" __global__ void energy(float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += square(out[i]);
    static_assert(WIDTH % 32 == 0, "whole warps only");
    out[0] = sum;
}
"""
nvrtc = ctypes.CDLL("libnvrtc.so")
program = ctypes.c_void_p()
nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"energy.cu", 0, None, None)
if nvrtc.nvrtcCompileProgram(program, 2, (ctypes.c_char_p * 2)(b"--use_fast_math", b"-DWIDTH=48")):
    sys.exit("NVRTC_ERROR_COMPILATION")
PYTHON

expect 0 "$CURED" --gpu="$GPU" -- python3 compile.py
has cured-out/repro/kernel.cu 'whole warps only'
lacks cured-out/repro 'square|clear|fast_math|python'

# A template is instantiated only for its name expressions, of which one is to blame.
cat >instantiate.py <<'PYTHON'
import ctypes, sys

source = b"""
template <class T> __global__ void parity(T *a) { *a = *a % 2; }
template <class T> __global__ void twice(T *a) { *a *= 2; }
"""
nvrtc = ctypes.CDLL("libnvrtc.so")
program = ctypes.c_void_p()
nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"k.cu", 0, None, None)
for name in b"twice<float>", b"parity<int>", b"parity<float>":
    nvrtc.nvrtcAddNameExpression(program, name)
sys.exit(nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"-std=c++17")))
PYTHON
expect 0 "$CURED" --gpu="$GPU" -o named -- python3 instantiate.py
has named/repro/repro.sh 'parity<float>'
has named/repro/kernel.cu '% [0-9]'
lacks named/repro 'twice|<int>'

# NVRTC asks a driver for its internals, and does without them.
cat >too_new.py <<'PYTHON'
import ctypes, sys

cuda, nvrtc = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libnvrtc.so")
context, program, ptx = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.create_string_buffer(9999)
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)
nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"__global__ void k() {}", b"k.cu", 0, None, None)
if nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"-arch=compute_100")) == 0:
    nvrtc.nvrtcGetPTX(program, ptx)
    sys.exit(cuda.cuModuleLoadData(ctypes.byref(ctypes.c_void_p()), ptx))
PYTHON
expect 1 "$CURED" check --gpu="$GPU" --error=invalid-ptx -- python3 too_new.py
has log '\.target is higher'
