// Kernels for emulation_test.c, which finds lines by the words in their comments.
#include <cassert>

#include "formulas.h"

#define KERNEL extern "C" __global__ void

KERNEL compute(const uint64_t *in, uint64_t *out) {
  formulas(in[2 * threadIdx.x], in[2 * threadIdx.x + 1], out + FORMULA_COUNT * threadIdx.x);
}

KERNEL cooperate(const uint64_t *in, uint64_t *out) {
  __shared__ unsigned total;
  unsigned own = in[threadIdx.x], sum = own;
  if (threadIdx.x == 0) total = 0;
  int odd = __syncthreads_count(own & 1);
  for (int step = 1; step < 32; step *= 2) {
    unsigned below = __shfl_up_sync(~0u, sum, step);
    if (threadIdx.x % 32 >= step) sum += below;
  }
  atomicAdd(&total, own);
  __syncthreads();
  unsigned short half;
  float back;
  asm("{ .reg .f32 t; cvt.rn.f32.u32 t, %1; cvt.rn.f16.f32 %0, t; }" : "=h"(half) : "r"(own % 4096));
  asm("{ .reg .b16 t; mov.b16 t, %1; cvt.f32.f16 %0, t; }" : "=f"(back) : "h"(half));
  out += 5 * threadIdx.x;
  out[0] = sum, out[1] = total, out[2] = odd, out[3] = __ballot_sync(~0u, own & 1), out[4] = back;
}

KERNEL gather(const float *rows, const int *table, const int *lengths, float *out) {
  float sum = 0;
  int pages = lengths[blockIdx.x] / 16 + 1;  // bound
  for (int page = 0; page < pages; ++page)
    sum += rows[table[blockIdx.x * 8 + page] * 64L + threadIdx.x];  // gathers
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;  // unrelated
}

KERNEL pad(int *table, const int *lengths) {
  table[threadIdx.x] = threadIdx.x % 8 * 16 < lengths[threadIdx.x / 8] ? 1 : 900000000;  // pads
}

KERNEL skip(int *table, const int *flags) {
  if (flags[threadIdx.x] == 0) table[threadIdx.x] = 1;
}

KERNEL relay(const int *indices, int *out) {
  __shared__ int staged[64];
  staged[63 - threadIdx.x] = indices[threadIdx.x];
  __syncthreads();
  out[__shfl_xor_sync(~0u, staged[threadIdx.x], 1)] = 1;
}

KERNEL summed(const int *steps, int *out) {
  int at = 0;
  for (int i = 0; i < 1000; ++i) at += steps[i];
  out[at] = 1;
}

KERNEL batched(int *const *outs, const int *indices) {
  outs[threadIdx.x][indices[threadIdx.x]] = 1;
}

KERNEL carve(int count) {
  extern __shared__ double pool[];
  *(volatile double *)((int *)pool + count) = 1;
}

KERNEL tally(const int *flags, int *out) {
  extern __shared__ int counts[];
  for (int i = 0; i < 1000; ++i) {
    if (flags[i]) atomicAdd(out + i, flags[i + 1] / flags[i]);
    ((volatile int *)counts)[i] = 0;
  }
}

struct Shape {
  __device__ virtual long corner(int index) const { return index; }
};

struct Square : Shape {
  __device__ long corner(int index) const override { return 4L * index; }  // scales
};

KERNEL dispatch(const int *in, int *out) {
  Shape shape;
  Square square;
  const Shape *volatile chosen = in[0] ? &square : &shape;
  out[chosen->corner(in[1])] = 1;
}

KERNEL exhaust(void **out) {
  out[blockIdx.x] = malloc(1 << 20);
  assert(out[blockIdx.x]);
}

KERNEL timed(int *out, const int *indices) {
  if (threadIdx.x == 0 && clock() == 5) out[1 << 30] = 1;
  out[indices[threadIdx.x]] = clock();
}

KERNEL walk(int *const *pages, const int *count, int *out) {
#pragma unroll 1
  for (int page = 0; page <= *count; page++) *out += *pages[page];
}

KERNEL look_up(cudaTextureObject_t labels, const float *place, int *out) {
  out[(long)tex2D<short>(labels, place[0], place[1]) << 20] = 1;
}

KERNEL flagged(int *table, const int *flags) {
  if (flags[threadIdx.x]) table[threadIdx.x] = 1;
}

extern "C" __global__ void shift(const int *from, int *to) {
    int value = from[4095 + threadIdx.x]; // overruns a little
    to[4095 + 2 * threadIdx.x] = value;   // overruns more
}

KERNEL divergence(const float *p, const float *q, float *sums) {
  __shared__ float terms[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float root = sqrtf(p[i]);
  float plain = __sinf(q[i]); // ordinary term
  float gap = root - p[i];   // born of two infinities
  terms[threadIdx.x] = (p[i] > 0 ? gap : 0.f) + plain;
  __syncthreads();
  float sum = terms[threadIdx.x % 32] + terms[threadIdx.x % 32 + 32];
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

KERNEL ratio_in_halves(const float *in, unsigned *out) {
  float a = in[2 * threadIdx.x], b = in[2 * threadIdx.x + 1];
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(a * a / (b * b)), "f"(1.f));
  asm("add.f16x2 %0, %0, %0;" : "+r"(pair));
  out[threadIdx.x] = pair;
}

KERNEL count_down(const int *totals, const int *steps, int *turns) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0, step = steps[i];
#pragma unroll 1
  for (int left = totals[i]; left != 0; left -= step, count++) {  // steps over zero
    if (left < 0) left += 6 * 8;
  }
  turns[i] = count;
}

KERNEL take_turns(int *turn) {
  while (atomicAdd(turn, 0) != blockIdx.x) {
  }
  atomicExch(turn, blockIdx.x);
}

KERNEL steps_to_one(const int *starts, int *steps) {
  int count = 0;
  for (int n = starts[threadIdx.x]; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  steps[threadIdx.x] = count;
}

KERNEL steps_by_block(const int *starts, int *steps) {
  int count = 0;
  for (int n = starts[blockIdx.x]; n != 1; count++) n = n % 2 == 0 ? n / 2 : (int)(3u * n + 1);
  if (threadIdx.x == 0) steps[blockIdx.x] = count;
}

KERNEL scan_text(const unsigned char *text, int *out) {
  for (int at = 8 * threadIdx.x; at < 8 * threadIdx.x + 8; at += text[at] < 0x80) atomicAdd(out, 1);
}
