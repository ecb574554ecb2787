#!/bin/bash
# Most candidates of a result that differs under a control run in processes that keep their context, and the device
# code that no thread enters goes at once.
. "$(dirname "$0")/../lib.sh"
need_gpu

mkdir project
{
    echo '#include <cstdio>'
    echo '__global__ void step(int *out, int mode) {'
    echo '    int value = SEED;'
    for n in $(seq 80); do
        printf '    if (mode == %d) {\n        value = value * %d + out[1] - out[2] * out[3];\n    }\n' "$n" "$n"
    done
    cat <<'CU'
    *out = value;
}
int main() {
    int *out, got;
    cudaMalloc(&out, 16);
    cudaMemset(out, 0, 16);
    step<<<1, 1>>>(out, 0);
    cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
    printf("%d\n", got);
}
CU
} >project/main.cu
expect 0 "$CURED" --error=wrong-result --build='nvcc -arch=sm_90 -DSEED=1 main.cu -o app' --good-flags=-DSEED=2 \
    --trace=trace project
has cured-out/repro SEED
lacks cured-out/repro 'mode =='
has trace '"unrun-code".*"accepted": true'
at_most 5 "$(field cured-out/result.json 'stats.warm run.count')"
