#!/bin/sh
# Writes what the model takes from the toolkit: a weak definition of every function that it has or once had.
# usage: generate.sh INCLUDE_FOLDER OUTPUT_FOLDER
set -eu
include=$1 output=$2

headers() {
    for header in "$@"; do
        for folder in "$include" "$include/../extras/CUPTI/include"; do
            [ ! -f "$folder/$header" ] || cat "$folder/$header"
        done
    done
}

# Reads names, and defines each as a call of $1.
define_weakly() {
    echo "int $1(const char *name);"
    sort -u | sed "s/.*/__attribute__((weak)) int &(void) { return $1(\"&\"); }/"
}

with_stream_suffixes() { sed 'p; /_pt[sd][sz]$/d; /Async\|Stream\|Launch\|Record/s/$/_ptsz/p; /Memcpy\|Memset/!d; s/\(_ptsz\)\?$/_ptds/'; }

{
    headers cuda_runtime_api.h cuda_profiler_api.h cuda_gl_interop.h cuda_egl_interop.h |
        sed -n 's/.*CUDARTAPI \(cuda[A-Za-z0-9_]*\).*/\1/p' | with_stream_suffixes
    headers cupti_runtime_cbid.h | sed -n 's/.*_CBID_\(cuda[A-Za-z0-9_]*\)_v[0-9]\{4,\} .*/\1/p'
    printf '__cuda%s\n' RegisterTexture RegisterSurface RegisterHostVar RegisterUnifiedTable GetProcAddress
} | define_weakly runtime_unmodelled >"$output/runtime_unmodelled.c"

{
    headers cuda.h cudaProfiler.h cudaGL.h cudaEGL.h |
        sed -n 's/.*CUDAAPI \(cu[A-Za-z0-9_]*\).*/\1/p; s/^ *#define cu[A-Z].*[ (]\(cu[A-Za-z0-9_]*\))\?$/\1/p' |
        with_stream_suffixes
    headers cupti_driver_cbid.h | sed -n 's/.*_CBID_\(cu[A-Z][A-Za-z0-9_]*\) .*/\1/p'
} | define_weakly driver_unmodelled >"$output/driver_unmodelled.c"
