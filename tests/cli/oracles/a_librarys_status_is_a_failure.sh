#!/bin/bash
# A bad status has its own name, call, arguments and place. One that the program copes with is not blamed.
. "$(dirname "$0")/../../lib.sh"

compgen -G "$PARTS/model/libcublas.so.*" >/dev/null || skip "no libcublas"
cat >main.cpp <<'CODE'
#include <cublas_v2.h>
#include <stdio.h>
#include <string.h>
static cublasHandle_t blas;
static float *data, one = 1;
static cublasStatus_t multiply(int lead) {
    return cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 8, 2, 2, &one, data, lead, data, 2, &one, data + 64, 8);
}
int main(int count, char **words) {
    cudaMalloc((void **)&data, 1024);
    cublasCreate(&blas);
    int lead = 5;
    while (multiply(lead) != CUBLAS_STATUS_SUCCESS) {
        lead++;
    }
    if (multiply(4) != CUBLAS_STATUS_SUCCESS) {
        puts("CUBLAS_STATUS_INVALID_VALUE, so another way");
        multiply(8);
    }
    if (!strcmp(words[1], "unchecked")) {
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 8, -2, 2, &one, data, 8, data, 2, &one, data + 64, 8);
    }
    if (!strcmp(words[1], "checked") && multiply(3)) {
        return puts("no product"), 1;
    }
    return !strcmp(words[1], "wrong") ? puts("the sum is wrong"), 1 : 0;
}
CODE
check() { "$CURED" check --gpu="$GPU" --build='nvcc main.cpp -lcublas -o app' --run="./app $1" "${@:2}" .; }

expect 0 check healthy
expect 1 check wrong --json
has log '"error": "wrong-result"'

for error in cublas-invalid-value wrong-result; do
    expect 1 check checked --error=$error
    has log '^CUBLAS_STATUS_INVALID_VALUE'
    has log 'cublasSgemm\(transa=0, transb=0, m=8, n=2, k=2, lda=3, '
    has log 'main.cpp:23, in main'
done

expect 1 check unchecked
has log 'n=-2'
has log 'main.cpp:21, in main'
