#!/bin/bash
# The wheel puts a cured into a virtual environment that finds its parts, and both names of the model's driver are
# still one GPU, though a wheel has no links.
. "$(dirname "$0")/../../lib.sh"
python3 -m pip --version >/dev/null 2>&1 || skip "no pip"

mkdir -p prefix/bin prefix/lib
cp "$CURED" prefix/bin
cp -RP "$PARTS" prefix/lib/cured
strip --strip-debug prefix/bin/cured prefix/lib/cured/clang-worker*
wheel=$(bash "$ROOT/scripts/wheel.sh" prefix 1.0 .)
python3 -m venv --without-pip env
expect 0 python3 -m pip install --isolated --no-index --ignore-installed --disable-pip-version-check --prefix env "$wheel"
rm -r prefix

cat >app.py <<'PYTHON'
import ctypes, sys
short, long, context = ctypes.CDLL("libcuda.so"), ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
short.cuInit(0)
assert long.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
short.cuCtxSetCurrent(context)
sys.exit(long.cuMemAlloc_v2(ctypes.byref(context), ctypes.c_size_t(1 << 50)))
PYTHON
expect 1 "$(find env -path '*/bin/cured')" check --gpu=sm_90 -- env/bin/python3 app.py
has log 'CUDA_ERROR_OUT_OF_MEMORY'
has log 'app.py:6'
