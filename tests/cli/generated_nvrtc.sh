#!/bin/bash
# Source that NVRTC refuses inside Python ends as the statement that it refuses, with the option that matters.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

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
