#!/bin/bash
# Built for aarch64, the model and the probe tell the same as here. scripts/test-aarch64.sh runs this.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

# The loader's variables are for the emulated program alone.
system=$CURED_SYSROOT/usr/lib/aarch64-linux-gnu
libraries=$PARTS/model:$system
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_SET_ENV="LD_PRELOAD=$PARTS/libcured-probe.so,LD_LIBRARY_PATH=$libraries"
export CURED_EVENTS=$WORK/events CURED_MODEL_DRIVER=$PARTS/model/libcuda.so.1

line_of() { aarch64-linux-gnu-addr2line -e "$(event "$1" "$2.module")" "$(printf %x "$(event "$1" "$2.offset")")"; }

cat >crash.c <<'C'
static int read_badly(void) { return *(volatile int *)16; }
int main(void) {
    return read_badly();
}
C
aarch64-linux-gnu-gcc -g -w crash.c -o crash
expect 139 qemu-aarch64 ./crash
equal "$(event signal signal) $(event signal address)" "SIGSEGV 16"
equal "$(line_of signal stack.0) $(line_of signal stack.1)" "$WORK/crash.c:1 $WORK/crash.c:3"

table=$(conformance_table)
[ -n "$table" ] || skip "nothing was measured with this release of CUDA"
# The toolkit's headers serve both architectures, and the model stands in for its libraries.
NVCC_APPEND_FLAGS="-ccbin aarch64-linux-gnu-g++ -target-dir $(uname -m)-linux -cudadevrt none -Xlinker -rpath-link,$system" \
    sh "$SUITE/build.sh" "$PARTS/model/nvcc"
mv calls calls.aarch64
printf '#!/bin/sh\nexec qemu-aarch64 ./calls.aarch64\n' >calls
chmod +x calls
CURED_MODEL_GPU=sm_90 python3 "$SUITE/check.py" "$table"
CURED_MODEL_GPU=orin python3 "$SUITE/check.py" "$SUITE/orin.txt"
