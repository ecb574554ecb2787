#!/bin/bash
# The statement whose rounding matters is found by making statements exact, and is restated with its operands.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/played_gpu.sh"

mkdir project
cat >project/main.cu <<'CODE'
#include <cstdio>
struct Edge { double x, y; };
__device__ float2 operator*(float2 v, float by) { return {v.x * by, v.y * by}; }
template <class T> __host__ __device__ T scaled(T v, float by) { return v * by; }
__device__ double cross(Edge u, Edge v) { return u.x * v.y - u.y * v.x; }
__global__ void classify(const Edge *edges, int *out) {
    double turn = cross(edges[0], edges[1]);
    out[0] = turn > 0;
}
__global__ void later(float2 *v, int *out) {
    __shared__ volatile float gain;
    gain *= 2 / v[1].x + 1;
    v[0] = scaled(v[0], gain);
    out[1] = 0;
}
int main() {
    Edge *edges;
    int *out, got;
    cudaMalloc(&edges, 64);
    cudaMalloc(&out, 8);
    classify<<<1, 1>>>(edges, out);
    later<<<1, 1>>>((float2 *)edges, out);
    cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
    if (got != 7) printf("mismatch: %d\n", got);
    return got != 7;
}
CODE
options=(--build="$PLAYED_NVCC main.cu -o app" project)
watch='built("cured_record") && puts("cured-operands 0.25 8 1 8 1 8 1 8 1\ncured-operands 1 8 1.1 8 0.3 8 0.3 8 1.1")'

play_gpu "($watch)"', built("mul.rn.f64") ? 7 : 6'
expect 1 "$CURED" check "${options[@]}"
has log 'why +Rounding: .* round each operation at main.cu:5, in cross\.'
has log 'kernel +classify'

expect 0 "$CURED" -o out "${options[@]}"
equal "$(field out/result.json status) $(field out/result.json origin.kernel)" 'minimal classify'
has out/repro/main.cu '__device__ double u_x = 1.1, v_y = 0.3, u_y = 0.3, v_x = 1.1;'
has out/repro/main.cu 'u_x \* v_y - u_y \* v_x'
has out/repro/main.cu ' > 0'
has out/repro/main.cu 'printf."=> %d.n", got'
lacks out/repro/main.cu 'later|Edge|mismatch'
has out/repro/repro.sh 'fmad=false'
expect 0 "$CURED" verify out

# What --match asks for is the project's own check.
stop_before_any_cut matched "$CURED" --match=mismatch "${options[@]}"
has matched/repro/main.cu 'got != 7'
lacks matched/repro/main.cu '=> '
