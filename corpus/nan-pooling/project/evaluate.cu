#include "encoder.h"
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

static unsigned rng_state = 7;

static unsigned next_random() {
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 8;
}

static std::vector<float> random_floats(int n, float scale) {
    std::vector<float> v(n);
    for (float &x : v) x = scale * (next_random() % 2000 / 1000.f - 1.f);
    return v;
}

template <class T> static T *upload(const std::vector<T> &v) {
    T *p = nullptr;
    cudaMalloc(&p, v.size() * sizeof(T));
    cudaMemcpy(p, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice);
    return p;
}

int main() {
    const int vocabulary = 400, words = 500, sentences = 128;
    std::vector<float> table = random_floats(vocabulary * DIM, 0.5f);
    std::fill_n(table.begin() + UNKNOWN * DIM, DIM, 0.f);

    std::vector<int> tokens(sentences * MAX_LEN, UNKNOWN), lengths(sentences);
    for (int s = 0; s < sentences; s++) {
        lengths[s] = 1 + s % 12;
        for (int t = 0; t < lengths[s]; t++) {
            int word = (s * 37 + t * 101 + 5) % words;
            tokens[s * MAX_LEN + t] = word < vocabulary ? word : UNKNOWN;
        }
    }

    std::vector<float> losses(sentences);
    Batch batch;
    batch.size = sentences;
    batch.tokens = upload(tokens);
    batch.lengths = upload(lengths);
    batch.teacher = upload(random_floats(sentences * DIM, 0.3f));
    batch.scores = upload(std::vector<float>(sentences * MAX_LEN));
    batch.sentence = upload(std::vector<float>(sentences * DIM));
    batch.losses = upload(losses);
    float *query = upload(random_floats(DIM, 1.f));

    forward(upload(table), query, batch);
    cudaMemcpy(losses.data(), batch.losses, sentences * sizeof(float), cudaMemcpyDeviceToHost);
    printf("validation loss %f\n", std::accumulate(losses.begin(), losses.end(), 0.f) / sentences);
}
