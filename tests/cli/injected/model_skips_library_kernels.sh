#!/usr/bin/env bash
# Handles of cuBLAS and the other libraries work on the model. What their kernels would write is unknown, and a
# call that they may refuse is undecided, unless its status is known.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

build_libraries
users=(blas blas-lt rand fft sparse solver)
! compgen -G "$PARTS/model/libcudnn.so.*" >/dev/null || users+=(dnn)
for library in "${users[@]}"; do
    expect 0 modelled h100 ./libraries "$library"
    equal "$(cat log)" ""
    lacks events 'unmodelled|stale|"error"'
    expect 0 modelled h100 ./libraries "$library" download
    equal "$(event stale call)" cudaMemcpy
done

expect 0 modelled h100 ./libraries handle copy download
has log '^2 5$'
lacks events 'unmodelled|stale'
expect 0 modelled h100 ./libraries dot
equal "$(event stale call)" cublasSdot
expect 1 modelled h100 ./libraries narrow-refused
equal "$(event error call) $(event error status)" "cublasSgemm 7"
for case in null-refused:cublasSscal odd-refused:curandGenerateNormal; do
    expect 1 modelled h100 ./libraries "${case%:*}"
    equal "$(event unmodelled call)" "${case#*:}"
done

mkdir project
cat >project/a.cu <<'CU'
#include <cublas_v2.h>
__global__ void k() {}
int main(int count, char **) {
    cublasHandle_t handle;
    float *x, norm = 1;
    if (cublasCreate(&handle) || cudaMalloc(&x, 16) || cublasSscal(handle, 4, &norm, x, 1)) return 1;
    if (count > 1) cublasSnrm2(handle, 4, x, 1, &norm);
    k<<<1, 2048 - (int)norm>>>();
    return cudaGetLastError();
}
CU
(cd project && "$CURED_REAL_NVCC" -arch=sm_90 -c a.cu)
expect 1 "$CURED" check --gpu=sm_90 --build='nvcc -arch=sm_90 a.o -lcublas -o a' project
has log 'cudaErrorInvalidValue'
has log '2047'
# The static library holds the real runtime, so a link for the model takes the stand-in for it.
"$PARTS/model/nvcc" -nodlink project/a.o -lcublas_static -o static
expect 125 "$CURED" check --gpu=sm_90 -- ./static norm
has log 'only after cublasSnrm2 would have given it a result'

# A function that is newer than the stand-in.
soname=$(basename "$PARTS"/model/libcublas.so.*)
echo "$soname { global: *; };" >newer.map
echo 'int cublasFuture(void) { return 0; }' | cc -x c - -shared -Wl,-soname,"$soname",--version-script=newer.map -o newer.so
echo 'int cublasFuture(void), cuInit(int); int main(void) { return cuInit(0) + cublasFuture(); }' >newer.c
cc newer.c newer.so "$PARTS/model/libcuda.so" -o newer
expect 125 "$CURED" check --gpu=sm_90 -- ./newer
has log 'cannot decide cublasFuture'
