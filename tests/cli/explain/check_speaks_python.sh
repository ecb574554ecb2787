#!/bin/bash
# `check` and the report show the user's Python frames and the package's operation, and hide the rest.
. "$(dirname "$0")/../../lib.sh"

packages=env/lib/python3.11/site-packages
mkdir -p $packages/arrays
export PYTHONPATH=$WORK/$packages
cat >$packages/arrays/__init__.py <<'PYTHON'
import ctypes, sys

cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)

def _checked(name, *arguments):
    if status := getattr(cuda, name)(*arguments):
        sys.exit(f"{name} failed with {status}")

def empty(size):
    pointer = ctypes.c_uint64()
    _checked("cuMemAlloc_v2", ctypes.byref(pointer), size)
    return pointer

def release(pointer):
    _checked("cuMemFree_v2", pointer)

def load(text):
    _checked("cuModuleLoadData", ctypes.byref(ctypes.c_void_p()), text)
PYTHON
cat >twice.py <<'PYTHON'
import contextlib, arrays

def step():
    with contextlib.ExitStack() as stack:
        scores = arrays.empty(64)
        stack.callback(arrays.release, scores)
        arrays.release(scores)

step()
PYTHON
expect 1 "$CURED" check --gpu="$GPU" -- python3 twice.py
equal "$(sed -n '/^  stack/,/^  device/p' log | sed '$d' | xargs)" "$(echo '
    stack arrays/__init__.py:18, in release twice.py:4, in step twice.py:9, in <module>
    made arrays/__init__.py:14, in empty twice.py:5, in step twice.py:9, in <module>
    released arrays/__init__.py:18, in release twice.py:7, in step twice.py:9, in <module>' | xargs)"
has log 'already freed by cuMemFree at twice.py:7'

# The user's own extension keeps its lines, and the error surfaces at another place.
cat >scale.cu <<'CUDA'
__global__ void scale_kernel() {}
extern "C" void scale(int threads) { scale_kernel<<<1, threads>>>(); }
extern "C" int finish() { return cudaGetLastError(); }
CUDA
[ "$GPU" = auto ] && nvcc=nvcc || nvcc=$PARTS/model/nvcc
CURED_REAL_NVCC=$(command -v nvcc) "$nvcc" -g -arch=sm_90 -Xcompiler -fPIC -shared scale.cu -o libscale.so
cat >late.py <<'PYTHON'
import ctypes, sys
plugin = ctypes.CDLL("./libscale.so")
def forward():
    plugin.scale(32)
    plugin.scale(2048)
forward()
sys.exit(plugin.finish())
PYTHON
expect 1 "$CURED" check --gpu="$GPU" --json --quiet -- python3 late.py
equal "$(field log origin.line)" 2
equal "$(field log python.stack.0)" '{"file": "late.py", "line": 5, "function": "forward", "package": null}'
equal "$(field log python.reported)" '[{"file": "late.py", "line": 7, "function": "<module>", "package": null}]'

# Without lines, the user's library is shown by name, and one that is installed with the interpreter is not.
prefix=$(python3 -c 'import sys; print(sys.base_prefix)')
mkdir -p conda/bin conda/lib
find "$prefix/lib" -maxdepth 1 -name 'libpython3*.so*' -exec ln -s {} conda/lib \;
cp "$(python3 -c 'import sys; print(sys.executable)')" conda/bin/python3
echo 'int bind(int (*function)(void)) { return function(); }' | cc -shared -fPIC -x c - -o conda/lib/libbinding.so
echo 'int cuMemFree_v2(long); int tidy(void) { return cuMemFree_v2(8); }' |
    cc -shared -fPIC -x c - -Wl,--no-as-needed -L"$PARTS/model" -lcuda -o libown.so
cat >bound.py <<'PYTHON'
import ctypes, sys, arrays
sys.exit(ctypes.CDLL("conda/lib/libbinding.so").bind(ctypes.CDLL("./libown.so").tidy))
PYTHON
expect 1 "$CURED" check --gpu="$GPU" -- env PYTHONHOME="$prefix" conda/bin/python3 bound.py
has log 'libown.so, in tidy'
has log 'bound.py:2'
lacks log libbinding

# A launcher that a package has generated is hidden too.
cp libown.so __arrays_launcher.cpython-311-x86_64-linux-gnu.so
sed 's/libown.so/__arrays_launcher.cpython-311-x86_64-linux-gnu.so/' bound.py >launched.py
expect 1 "$CURED" check --gpu="$GPU" -- env PYTHONHOME="$prefix" conda/bin/python3 launched.py
has log 'stack +launched.py:2'

# Only the repeat fails. It runs in a private view of the folder, which is no place of the user's.
cat >second.py <<'PYTHON'
import os, arrays
if os.path.exists("ran"):
    open("written", "w").close()
    exec(compile("arrays.release(8)", os.path.abspath("inner.py"), "exec"))
open("ran", "w").close()
PYTHON
expect 1 "$CURED" check --gpu="$GPU" --error=invalid-value -- python3 second.py
has log '^ +inner.py:1'
lacks log /view/

printf 'import ctypes\ndef peek():\n    ctypes.memset(8, 0, 1)\npeek()\n' >crash.py
expect 1 "$CURED" check --gpu="$GPU" -- python3 crash.py
has log 'dies of SIGSEGV.* in peek at crash.py:3'
lacks log 'Py[A-Z]|ffi_|\.c:'

mkdir home elsewhere
printf 'import arrays\ndef secret_step():\n    arrays.load(b".version 8.0\\n.target sm_100\\n")\nsecret_step()\n' >home/model.py
cd elsewhere
reduce() { expect 0 env HOME="$WORK/home" "$CURED" --gpu="$GPU" --error=invalid-ptx "$@" -- "$python" ../home/model.py; }
python=$(python3 -c 'import sys; print(sys.executable)')
reduce -o plain
has plain/report.md 'In Python: .arrays/__init__.py:21. in .load., from .<home>/model.py:3. in .secret_step.'
equal "$(field plain/result.json python.stack.1.file)" '<home>/model.py'
reduce -o anonymous --anonymize
lacks anonymous/report.md 'secret_step|model\.py|arrays'
