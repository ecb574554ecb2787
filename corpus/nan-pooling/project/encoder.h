#pragma once

constexpr int DIM = 32;
constexpr int MAX_LEN = 16;
constexpr int UNKNOWN = 0;

// Device pointers for one batch of sentences.
struct Batch {
    int size;
    int *tokens;      // [size, MAX_LEN]
    int *lengths;     // [size]
    float *teacher;   // [size, DIM]
    float *scores;    // [size, MAX_LEN]
    float *sentence;  // [size, DIM]
    float *losses;    // [size]
};

void forward(const float *table, const float *query, const Batch &batch);
