#!/bin/bash
# PTX that ptxas rejects or crashes on is reduced as a file, as a folder, and under a build that calls ptxas.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# Distributions put a wrapper in PATH, and not the toolkit's folder.
mkdir wrappers
printf '#!/bin/sh\nexec "%s/bin/ptxas" "$@"\n' "$(toolkit_of "$(command -v nvcc)")" >wrappers/ptxas
chmod +x wrappers/ptxas
PATH=$WORK/wrappers:$PATH

# kernels STATEMENT
kernels() {
    cat <<END
.version 8.0
.target sm_80
.address_size 64

.visible .entry bystander(.param .u64 out)
{
    .reg .b64 %address;
    ld.param.u64 %address, [out];
    st.global.u32 [%address], 7;
    ret;
}

.visible .entry guilty(.param .u64 out)
{
    .reg .b32 %value, %lane;
    .reg .b64 %address;
    .param .b32 never_passed;
    ld.param.u64 %address, [out];
    mov.u32 %lane, %tid.x;
    $1
    add.u32 %value, %value, %lane;
    st.global.u32 [%address], %value;
    ret;
}
END
}

# is_reduced OUT ERROR
is_reduced() {
    equal "$(field "$1/result.json" status)" minimal
    has "$1/report.md" "$2"
    lacks "$1/repro" 'bystander|tid\.x|nvcc'
    if sh "$1/repro/repro.sh" >log 2>&1; then fail "$1 passes"; fi
}

mkdir rejected crashes
kernels 'mul.u32 %value, 3, 5;' >"rejected/my kernels.ptx"
expect 0 "$CURED" --gpu=sm_90 -j1 -o file "rejected/my kernels.ptx"
is_reduced file build-error
has log 'ptxas .*error.*mul'
expect 1 "$CURED" check --gpu=sm_90 rejected
has log build-error

kernels 'mov.u32 %value, 3;' >fine.ptx
expect 1 "$CURED" --gpu=sm_90 fine.ptx
has log 'the build succeeds: ptxas'

kernels 'ld.param.u32 %value, [never_passed];' >crashes/kernels.ptx
status=0
{ ptxas -arch=sm_90 crashes/kernels.ptx -o kernels.cubin; } 2>/dev/null || status=$?
[ "$status" = 139 ] || skip "this ptxas does not crash; the rest passed"
expect 0 "$CURED" --gpu=sm_90 -j1 -o built --error=compiler-crash \
    --build='ptxas --gpu-name sm_90 -O2 kernels.ptx -o kernels.cubin' crashes
is_reduced built compiler-crash
has built/repro/repro.sh 'ptxas"? (--gpu-name sm_90 )?\w+\.ptx'
has built/repro never_passed

expect 2 "$CURED" --gpu=sm_90 --build='ptxas -arch=sm_90 kernels.ptx' crashes
has log 'to reduce this compiler-crash without building again: cured resume cured-out$'
expect 1 "$CURED" --gpu=sm_90 --error=build-error crashes
has log 'to reduce this compiler-crash without building again'
