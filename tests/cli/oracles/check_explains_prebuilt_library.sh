#!/bin/bash
# `cured check -- COMMAND` needs no sources and no nvcc to name the library that lacks code for a Jetson.
. "$(dirname "$0")/../../lib.sh"

cat >blur.cu <<'CODE'
__global__ void box_blur() {}
extern "C" void blur() { box_blur<<<1, 32>>>(); }
CODE
echo 'void blur(void); int main(void) { blur(); return 0; }' >main.c
nvcc -shared -Xcompiler -fPIC -cudart shared -gencode arch=compute_80,code=sm_80 blur.cu -o libvision.so
cc main.c -L. -lvision -Wl,-rpath,"$WORK" -Wl,--allow-shlib-undefined -o app
rm blur.cu main.c
mkdir tools
ln -s "$(command -v sh)" tools/sh

expect 1 env -u NVCC PATH="$WORK/tools" "$CURED" check --gpu=orin -- ./app
has log 'kernel +box_blur'
has log 'libvision.so holds only sm_80 code; the modelled GPU is sm_87, a Jetson'
expect 0 "$CURED" check --gpu=sm_86 -- ./app
expect 125 "$CURED" check --gpu=sm_86 -- ./missing
