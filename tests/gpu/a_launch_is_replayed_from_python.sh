#!/bin/bash
# A fault under Python ends as a short program without it, from source, from PTX and from a cubin alone.
. "$(dirname "$0")/../lib.sh"
need_gpu
python3 -c 'import cupy, torch, triton' 2>/dev/null || skip "no CuPy, PyTorch or Triton"

reduces() {
    cp "$CORPUS/$1"/project/*.py "$1.py"
    expect 0 "$CURED" -o "$1" -- python3 "$1.py"
    expect 0 "$CURED" verify "$1"
    lacks "$1/repro/repro.sh" python
}

reduces cupy-void-label
has cupy-void-label/repro '__global__ void measure_regions'
lacks cupy-void-label/repro clear_regions

reduces triton-paged-table
has triton-paged-table/repro/main.cpp 900000000
has triton-paged-table/report.md 'for page in range\(0, length // PAGE \+ 1\)'

reduces torch-added-token
has torch-added-token/report.md 'Element 380 of the third argument is 5000'

cp "$CORPUS/torch-graph-replaced-buffer/project/decode.py" .
expect 1 "$CURED" check -- python3 decode.py
has log 'The graph faults in its launch of at::native::elementwise_kernel'
has log '67108864 bytes that is freed'
