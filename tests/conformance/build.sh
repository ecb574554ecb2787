#!/bin/sh
# Builds the conformance program, and the images that it loads, in the current folder.
# usage: build.sh NVCC; it may be the model's wrapper
set -eu
nvcc=$1
here=$(dirname "$0")
tools=$(sh "$here/../../scripts/toolkit-of.sh" "${CURED_REAL_NVCC:-$nvcc}")/bin

"$nvcc" -c "$here/calls.cu" -gencode arch=compute_90,code=sm_90 -Xfatbin -compress-all
"$nvcc" -c "$here/unit.cu" -DUNIT=old_ptx -gencode arch=compute_75,code=compute_75 -o old_ptx.o
"$nvcc" -c "$here/unit.cu" -DUNIT=other_cubin -gencode arch=compute_87,code=sm_87 -o other_cubin.o
"$nvcc" -dc "$here/unit.cu" -DUNIT=other_rdc -gencode arch=compute_87,code=sm_87 -o other_rdc.o
"$nvcc" -gencode arch=compute_87,code=sm_87 calls.o old_ptx.o other_cubin.o other_rdc.o -lcuda -o calls

# ptx NAME VERSION TARGET [STATEMENTS]
ptx() {
    printf '.version %s\n.target %s\n.address_size 64\n.visible .entry entry()\n{\n%s\nret;\n}\n' \
        "$2" "$3" "${4:-}" >"$1.ptx"
}
shared() { echo ".shared .align 4 .b8 tile[$1]; .reg .b32 r; mov.u32 r, tile; st.volatile.shared.u32 [r], r;"; }

for target in 50 72 75 80 87 89 90 90a; do
    ptx "$target" 8.0 "sm_$target"
done
ptx 100 8.7 sm_100
ptx 120 8.7 sm_120
for target in 72 75 90 90a; do
    ptx "full-$target" 8.0 "sm_$target" "$(shared 232448)"
done
ptx overfull 8.0 sm_90 "$(shared 232452)"
ptx unknown 8.0 sm_90 'frobnicate;'
ptx future 9.9 sm_90
ptx callee 8.0 sm_90
sed -i 's/.entry entry/.func helper/' callee.ptx
ptx caller 8.0 sm_90 'call helper;'
sed -i '4i .extern .func helper();' caller.ptx
echo 'not an image' >text.ptx
tail -n +2 90.ptx >headless.ptx

for target in 75 80 87 89 90 90a 100 120; do
    if "$tools/ptxas" -arch "sm_$target" "$target.ptx" -o "$target.cubin"; then
        "$tools/fatbinary" -64 --create="$target.cubin.fatbin" "--image3=kind=elf,sm=$target,file=$target.cubin"
        "$tools/fatbinary" -64 --create="$target.ptx.fatbin" "--image3=kind=ptx,sm=$target,file=$target.ptx"
    fi
done
