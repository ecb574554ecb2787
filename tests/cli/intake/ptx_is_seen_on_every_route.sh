#!/usr/bin/env bash
# PTX that nvJitLink, the driver's linker or a library refuses is found and reduced like that of a module.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

build_routes
for route in {nvjitlink,linker,driver,runtime}-{data,file}; do
    expect 1 "$CURED" check --gpu="$GPU" -- ./routes "$route" bad.ptx also_bad.ptx
    has log "rejects .*Not a name of any known instruction: 'frobnicate'"
done
for route in nvjitlink-data linker-data; do
    expect 0 "$CURED" check --gpu="$GPU" -- ./routes "$route" caller.ptx callee.ptx
done

for case in nvjitlink-data:nvJitLinkAddFile linker-file:cuLinkAddFile runtime-data:cuModuleLoadDataEx; do
    route=${case%:*}
    expect 0 "$CURED" --gpu="$GPU" -o "$route" -- ./routes "$route" bad.ptx also_bad.ptx
    has "$route/repro/main.cpp" "${case#*:}"
    has "$route/repro/kernel.ptx" frobnicate
    lacks "$route/repro" 'spare|bar\.sync|quibble|lineinfo'
done

# Only the linker's completion fails, and the input to blame is not the first.
expect 0 "$CURED" --gpu="$GPU" --error=nvjitlink -o undefined -- ./routes nvjitlink-file bystander.ptx caller.ptx
has undefined/report.md "Undefined reference to 'helper'"
equal "$(cd undefined/repro && echo ./*.ptx)" ./kernel2.ptx
lacks undefined/repro 'spare|bystander'

# Python looks the functions up, under the names without a release.
expect 1 "$CURED" check --gpu="$GPU" -- python3 -c '
import sys
from ctypes import *
library, linker = CDLL(sys.argv[1]), c_void_p()
library.nvJitLinkCreate(byref(linker), 1, (c_char_p * 1)(b"-arch=sm_90"))
library.nvJitLinkAddFile(linker, 2, b"bad.ptx")' "$(toolkit_of "$CURED_REAL_NVCC")/lib64/libnvJitLink.so"
has log 'NVJITLINK_ERROR_PTX_COMPILE'
