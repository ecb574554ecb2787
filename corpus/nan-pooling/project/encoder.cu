#include "encoder.h"
#include <cmath>

__device__ float warp_sum(float v) {
    for (int lane = 16; lane > 0; lane >>= 1) v += __shfl_xor_sync(0xffffffff, v, lane);
    return v;
}

// Padding gets -inf, so that the softmax gives it no weight.
__global__ void score_tokens(const float *table, const float *query, const int *tokens, const int *lengths,
                             float *scores) {
    int at = blockIdx.x * MAX_LEN + threadIdx.x;
    float dot = 0.f;
    for (int d = 0; d < DIM; d++) dot += table[tokens[at] * DIM + d] * query[d];
    scores[at] = threadIdx.x < lengths[blockIdx.x] ? dot * rsqrtf(DIM) : -INFINITY;
}

__global__ void attention_pool(const float *table, const int *tokens, const float *scores, float *sentence) {
    const float *row = scores + blockIdx.x * MAX_LEN;
    float top = row[0];
    for (int t = 1; t < MAX_LEN; t++) top = fmaxf(top, row[t]);
    float total = 0.f, pooled = 0.f;
    for (int t = 0; t < MAX_LEN; t++) {
        float weight = expf(row[t] - top);
        total += weight;
        pooled += weight * table[tokens[blockIdx.x * MAX_LEN + t] * DIM + threadIdx.x];
    }
    sentence[blockIdx.x * DIM + threadIdx.x] = pooled / total;
}

__global__ void unit_length(float *sentence) {
    float v = sentence[blockIdx.x * DIM + threadIdx.x];
    float norm = sqrtf(warp_sum(v * v));
    sentence[blockIdx.x * DIM + threadIdx.x] = v / norm;
}

__global__ void distill_loss(const float *sentence, const float *teacher, float *losses) {
    int at = blockIdx.x * DIM + threadIdx.x;
    float gap = sentence[at] - teacher[at];
    float sum = warp_sum(gap * gap);
    if (threadIdx.x == 0) losses[blockIdx.x] = sum / DIM;
}

void forward(const float *table, const float *query, const Batch &b) {
    score_tokens<<<b.size, MAX_LEN>>>(table, query, b.tokens, b.lengths, b.scores);
    attention_pool<<<b.size, DIM>>>(table, b.tokens, b.scores, b.sentence);
    unit_length<<<b.size, DIM>>>(b.sentence);
    distill_loss<<<b.size, DIM>>>(b.sentence, b.teacher, b.losses);
}
