#!/bin/bash
# Thrust may throw an error that no call returned. --error finds the exception by that error, caught or not.
. "$(dirname "$0")/../../lib.sh"

cat >main.cpp <<'CODE'
#include <cstdio>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>
int main(int count, char **) {
    cudaFree(0);
    try {
        throw thrust::system_error(cudaErrorInvalidConfiguration, thrust::cuda_category(), "reduce failed");
    } catch (const std::exception &error) {
        if (count > 1) throw;
        return puts(error.what()), 1;
    }
}
CODE
check() { "$CURED" check --gpu="$GPU" --build='nvcc main.cpp -o app' --run="./app $1" --error="$2" .; }

expect 1 check '' invalid-configuration
expect 1 check uncaught invalid-configuration
has log 'main.cpp:[79]'
expect 125 check uncaught invalid-value
