#!/bin/bash
# PTX that a Python program fails to load ends as a few lines that fail for the same reason.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

cat >load.py <<'PYTHON'
import ctypes, sys

target, tile = sys.argv[1:]
lines = [".version 8.8", ".target " + target, ".address_size 64"]
for kernel in range(20):
    lines += [f".visible .entry stage{kernel}(.param .u64 out)", "{",
              ".reg .b32 %r<100>;", ".reg .b64 %rd<2>;",
              f".shared .align 4 .b8 tile{kernel}[{tile if kernel == 13 else 1024}];",
              "ld.param.u64 %rd1, [out];", "mov.u32 %r1, %tid.x;"]
    lines += [f"mad.lo.s32 %r{n + 1}, %r{n}, {n + 2}, %r1;" for n in range(1, 90)]
    lines += [f"st.shared.u32 [tile{kernel}], %r90;", "bar.sync 0;", f"ld.shared.u32 %r91, [tile{kernel}+4];",
              "st.global.u32 [%rd1], %r91;", "ret;", "}"]
assert len(lines) > 2000

cuda = ctypes.CDLL("libcuda.so.1")
context, module = ctypes.c_void_p(), ctypes.c_void_p()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)
if status := cuda.cuModuleLoadData(ctypes.byref(module), "\n".join(lines).encode()):
    sys.exit(f"cuModuleLoadData failed with {status}")
PYTHON

expect 0 "$CURED" --gpu="$GPU" --error=invalid-ptx -o target -- python3 load.py sm_100 1024
at_most "$(wc -l <target/repro/kernel.ptx)" 15
has target/repro/kernel.ptx '^\.target sm_100$'
has target/report.md '\.target is higher than'
lacks target/repro python

expect 0 "$CURED" --gpu="$GPU" --error=invalid-ptx -o shared -- python3 load.py sm_90 300000
at_most "$(wc -l <shared/repro/kernel.ptx)" 15
has shared/repro/kernel.ptx 'tile13\[232449\]'
has shared/report.md 'too much shared data'
has shared/report.md 'passes with 232448 for the size of .*tile13'
