#!/bin/bash
# A header that NVRTC got from memory goes into the reproducer, as the error may lie in it.
. "$(dirname "$0")/../../lib.sh"
library=$(toolkit_of nvcc)/lib64/libnvrtc.so
[ -e "$library" ] || skip "no NVRTC"

cat >main.cpp <<'CODE'
#include <nvrtc.h>
int main() {
    const char *text = "__device__ int twice() { return 2 * factor; }\n", *name = "util/twice.h";
    nvrtcProgram program;
    nvrtcCreateProgram(&program, "#include <util/twice.h>\n", "k.cu", 1, &text, &name);
    return nvrtcCompileProgram(program, 0, nullptr);
}
CODE
nvcc main.cpp -lnvrtc -Xlinker -rpath,"${library%/*}" -o app

expect 1 "$CURED" check --gpu=sm_90 -- ./app
has log 'NVRTC rejects the source: identifier "factor" is undefined'
expect 0 "$CURED" --gpu=sm_90 --max-time=1 -o out -- ./app
has out/repro 'factor'
