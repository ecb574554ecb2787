#!/bin/bash
# Its script is reduced in a copy. A candidate without any file would run the user's own, so none is tried.
. "$(dirname "$0")/../../lib.sh"

mkdir project && cd project
cat >app.py <<'CODE'
import ctypes as c
d = c.CDLL("libcuda.so.1"); x = c.c_void_p()
open("log.txt", "a").write("unrelated")
d.cuInit(0); d.cuDevicePrimaryCtxRetain(c.byref(x), 0); d.cuCtxSetCurrent(x)
if d.cuMemAlloc_v2(c.byref(x), c.c_size_t(1 << 50)): exit("CUDA_ERROR_OUT_OF_MEMORY")
CODE
expect 0 "$CURED" --gpu=sm_90 --run='python3 app.py' -o ../out .
lacks ../log 'running the command again'
has ../out/repro/app.py cuMemAlloc_v2
lacks ../out/repro/app.py unrelated
equal "$(ls)" app.py
