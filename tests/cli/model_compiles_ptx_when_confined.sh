#!/bin/bash
# ptxas needs a temporary file for constant data, and a candidate may not write in /tmp. The null pointer is
# named even though the size is wrong too, so that neither bug can turn into the other.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

mkdir project
cat >project/app.cu <<'END'
__constant__ char table[1];
int main() { return cudaMemcpyToSymbol(table, nullptr, 2); }
END
expect 1 "$CURED" check -q --json --gpu=sm_90 --build='nvcc -arch=compute_75 app.cu -o app' project
equal "$(field log error): $(field log reason)" 'cudaErrorInvalidValue: null pointer'
