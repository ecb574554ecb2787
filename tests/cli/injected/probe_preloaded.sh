#!/usr/bin/env bash
# Without a GPU, the preloaded probe still records fatal signals and failed NVRTC compiles.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

cat >crash.c <<'C'
#include <stdlib.h>
int deeper(int depth) { return deeper(depth + 1) + 1; }
int main(int count, char **arguments) {
    if (count > 1) return arguments[1][0] == 'd' ? deeper(0) : (abort(), 0);
    return *(volatile int *)16;
}
C
cc -g -w crash.c -o crash
expect 139 preloaded ./crash
equal "$(event signal signal) $(event signal address)" "SIGSEGV 16"
addr2line -e "$(event signal stack.0.module)" "$(printf %x "$(event signal stack.0.offset)")" >place
has place 'crash.c:5'
expect 139 preloaded ./crash deep
equal "$(event signal program)" "$(readlink -f crash)"
expect 134 preloaded ./crash abort
equal "$(event signal signal)" SIGABRT

# The probe defines dlsym, and RTLD_NEXT must still mean "after the caller".
cat >wrap.c <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
int wrapped(void) { return dlsym(RTLD_NEXT, "wrapped") != 0; }
C
cc -shared -fPIC wrap.c -o libwrap.so -ldl
echo 'int wrapped(void); int main(void) { return wrapped(); }' | cc -x c - -L. -lwrap -o next
expect 0 preloaded LD_LIBRARY_PATH=. ./next

# The installed sources are all that another machine needs.
cp -r "$PARTS/probe-source" source
sh source/build.sh
expect 139 preloaded LD_PRELOAD="$WORK/source/libcured-probe.so" ./crash
equal "$(event signal number)" 11

libraries=$(toolkit_of "$CURED_REAL_NVCC")/lib64
[ -e "$libraries/libnvrtc.so" ] || skip "no NVRTC"
expect 0 preloaded LD_LIBRARY_PATH="$libraries" python3 -c '
from ctypes import *
nvrtc, program = CDLL("libnvrtc.so"), c_void_p()
one = lambda text: (c_char_p * 1)(text)
nvrtc.nvrtcCreateProgram(byref(program), b"#include \"a.h\"\n// caf\xe9", b"k.cu", 1, one(b"oops x;"), one(b"a.h"))
assert nvrtc.nvrtcCompileProgram(program, 1, one(b"-DA=1")) == 6
assert nvrtc.nvrtcDestroyProgram(byref(program)) == 0'
equal "$(event nvrtc source)" $'#include "a.h"\n// café'
equal "$(event nvrtc headers.0.name) $(event nvrtc headers.0.source) $(event nvrtc options.0)" "a.h oops x; -DA=1"
has events 'identifier .*oops.* is undefined'

cat >linked.c <<'C'
#include <nvrtc.h>
int main(void) {
    nvrtcProgram program;
    nvrtcCreateProgram(&program, "oops x;", 0, 0, 0, 0);
    return nvrtcCompileProgram(program, 0, 0);
}
C
cc linked.c -I"$libraries/../include" -L"$libraries" -lnvrtc -o linked
expect 6 preloaded LD_LIBRARY_PATH="$libraries" ./linked
equal "$(event nvrtc source)" "oops x;"
