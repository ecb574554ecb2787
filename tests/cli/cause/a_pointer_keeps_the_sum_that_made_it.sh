#!/bin/bash
# Where a pointer starts may be the mistake. Each project's fix is applied to its reproducer, and must mend it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# A pool hands its blocks on by ways that no name leads through.
mkdir pool
cat >pool/a.cu <<'END'
#include <cstdio>
#include <cstring>
#include <queue>
static std::queue<char *> spare;
static void open_pool(size_t block, int count) {
    char *base;
    cudaMalloc(&base, 4096);
    for (int i = 0; i < count; i++) {
        size_t stride = block + 64;
        spare.push(base + stride * i);
    }
}
static void take(void *out) {
    memcpy(out, &spare.back(), sizeof(void *));
}
int main() {
    open_pool(1024, 4);
    float *rows;
    take(&rows);
    if (cudaError_t error = cudaMemset(rows, 0, 1024)) return puts(cudaGetErrorString(error)), 1;
}
END
expect 0 "$CURED" --gpu="$GPU" --build='nvcc a.cu -o app' -o carved pool
lacks carved/repro queue
sed -i -E 's/block \+ 64/block/' carved/repro/*.cu
expect 1 "$CURED" verify --gpu="$GPU" carved

# A library refuses a slice that starts at an odd element. The slice comes through operators of templates.
compgen -G "$PARTS/model/libcufft.so.*" >/dev/null || skip "no libcufft"
mkdir slices
cat >slices/a.cu <<'END'
#include <cstdio>
#include <cufft.h>
template <class T> struct Rows {
    Rows(int count, size_t length) : length_(length) { cudaMalloc(&data_, (count + 1) * length * sizeof(T)); }
    T *operator[](int row) const { return data_ + row * length_; }
    T *data_;
    size_t length_;
};
template <class T> struct Kind;
template <> struct Kind<double> { static constexpr cufftType type = CUFFT_D2Z; };
template <class T> struct Transform {
    using Own = Kind<T>;
    Transform(int n) { cufftPlan1d(&plan, n, Own::type, 1); }
    int operator()(double *in, double2 *out) { return cufftExecD2Z(plan, in, out); }
    cufftHandle plan;
};
int main() {
    int n = 35, rows = 2;
    Rows<double> in(rows, n);
    Rows<double2> out(1, n);
    Transform<double> transform(n);
    for (int row = 0; row < rows; row++)
        if (transform(in[row], out[0])) return puts("CUFFT_INVALID_VALUE"), 1;
}
END
expect 0 "$CURED" --gpu="$GPU" --build='nvcc a.cu -lcufft -o app' -o sliced slices
has sliced/result.json used/restated-cause
at_most "$(field sliced/result.json after.tokens)" 170
sed -i -E 's/(length_ = [a-z_]+)/\1 + 1/' sliced/repro/*.cu
expect 1 "$CURED" verify --gpu="$GPU" sliced
