#!/usr/bin/env bash
# Where the model decides a library's status, the real library gives the same, and the probe records both alike.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

toolkit=$(toolkit_of "$CURED_REAL_NVCC")
for library in cublas cusparse; do
    compgen -G "$PARTS/model/lib$library.so.*" >/dev/null || skip "no lib$library"
done
with_cudnn=()
! compgen -G "$PARTS/model/libcudnn.so.*" >/dev/null || with_cudnn=(-DWITH_CUDNN -lcudnn)
c++ -w -I"$toolkit/include" "$SUITE/refusals.cpp" -L"$toolkit/lib64" -Wl,-rpath="$toolkit/lib64",--enable-new-dtags \
    -lcublas -lcusparse "${with_cudnn[@]}" -o refusals

recorded() { grep '^{"event":"error".*"api":"library"' events | grep -oE '"call":"\w*"|"error":[0-9]*|"arguments":[^}]*'; }
with_handle=()
[ "$GPU" != auto ] || with_handle=(handle)
timeout 120 ./refusals "${with_handle[@]}" >bare 2>&1
preloaded timeout 120 ./refusals "${with_handle[@]}" >probed 2>&1
diff bare probed
grep '^cu.*): ' probed >real
recorded >real.events
modelled h100 ./refusals "${with_handle[@]}" >model
lacks events unmodelled
diff real model
recorded | diff real.events -
has real.events '"transa":1,"transb":0,"m":2,"n":3,"k":4,"lda":3,"ldb":4,"ldc":2'
