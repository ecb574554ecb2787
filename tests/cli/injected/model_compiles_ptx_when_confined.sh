#!/bin/bash
# ptxas needs a temporary file for constant data, and a candidate may not write in /tmp. The null pointer is
# named even though the size is wrong too, so that neither bug can turn into the other.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
cat >project/app.cu <<'END'
__constant__ char table[1];
int main() { return cudaMemcpyToSymbol(table, nullptr, 2); }
END
expect 1 "$CURED" check -q --json --gpu=sm_90 --build='nvcc -arch=compute_75 app.cu -o app' project
equal "$(field log error): $(field log reason)" 'cudaErrorInvalidValue: null pointer'

# The same without a build, where nvcc is a wrapper script, and the rest of the toolkit is not in PATH.
mkdir wrappers
printf '#!/bin/sh\nexec "%s/bin/nvcc" "$@"\n' "$(toolkit_of nvcc)" >wrappers/nvcc
chmod +x wrappers/nvcc
nvcc -arch=compute_75 -cudart shared project/app.cu -o app
expect 1 env PATH="$WORK/wrappers:/usr/bin:/bin" "$CURED" check -q --json --gpu=sm_90 -- ./app
equal "$(field log error): $(field log reason)" 'cudaErrorInvalidValue: null pointer'
