/* Arithmetic that a test runs both on the host and, compiled by nvcc, in the interpreter. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define FORMULA __device__
#define COUNT_ONES __popcll
#define LEADING_ZEROS __clz
#define DOT_PRODUCT __dp4a
#else
#define FORMULA static
#define COUNT_ONES __builtin_popcountll
#define LEADING_ZEROS __builtin_clz
#define BYTE_PRODUCT(a, b, shift) ((int8_t)((a) >> (shift)) * (int8_t)((b) >> (shift)))
#define DOT_PRODUCT(a, b, c) \
    (BYTE_PRODUCT(a, b, 0) + BYTE_PRODUCT(a, b, 8) + BYTE_PRODUCT(a, b, 16) + BYTE_PRODUCT(a, b, 24) + (c))
#endif

#define FORMULA_COUNT 32

FORMULA uint64_t bits_of_real(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FORMULA void formulas(uint64_t a, uint64_t b, uint64_t *out) {
    int32_t i = (int32_t)a, j = (int32_t)(b >> 40) - 4000000;
    uint32_t u = (uint32_t)a, v = (uint32_t)b, turn = v % 31 + 1;
    float x = (float)i / 1024, y = (float)(j | 1);
    double z = (double)(int64_t)a / 3;
    unsigned __int128 wide = (unsigned __int128)a * b + ((unsigned __int128)b << 64 | a);
    *out++ = a * b - (a ^ ~b);
    *out++ = (uint64_t)((int64_t)i * j + 7);
    *out++ = (uint64_t)u * v + (uint64_t)DOT_PRODUCT(i, j, 5);
    *out++ = (uint64_t)(i / (j | 1)) + (uint64_t)(i % 7);
    *out++ = u / (v | 1) + u % 10;
    *out++ = (uint64_t)((int64_t)a / 1000003) + a % (b | 1);
    *out++ = (uint64_t)(i >> (v & 31)) + (u >> (v & 31)) + (u << (v & 15));
    *out++ = (uint64_t)((int64_t)a >> (v & 63)) ^ a << (u & 63);
    *out++ = u << turn | u >> (32 - turn);
    *out++ = (u >> 5 & 0x3ff) + (uint32_t)((int32_t)(u << 7) >> 20);
    *out++ = (uint64_t)((int8_t)a + (int16_t)b + (uint8_t)(a >> 8) * (uint16_t)(b >> 16));
    *out++ = u >> 24 | (u >> 8 & 0xff00) | (u << 8 & 0xff0000) | u << 24;
    *out++ = (uint64_t)(i < j ? i : j) + (u > v ? u : v) + (uint64_t)(j < 0 ? -j : j);
    *out++ = (i < j) + 2ULL * (u < v && a > b) + 4ULL * ((int64_t)a <= (int64_t)b || x > y);
    *out++ = (uint64_t)COUNT_ONES(a) + 100 * (uint64_t)LEADING_ZEROS(u >> (v & 31) | 1);
    *out++ = (uint64_t)wide;
    *out++ = (uint64_t)(wide >> 64);
    *out++ = bits_of_real(x + y);
    *out++ = bits_of_real(x * y);
    *out++ = bits_of_real(x / y);
    *out++ = bits_of_real(fmaf(x, y, 0.1F));
    *out++ = bits_of_real(sqrtf(fabsf(x)));
    *out++ = bits_of_real(fminf(x, y) - fmaxf(-x, y));
    *out++ = bits_of_real(floorf(x)) ^ bits_of_real(ceilf(x)) >> 1 ^ bits_of_real(rintf(x)) >> 2;
    *out++ = (uint64_t)(int32_t)x + (uint32_t)fabsf(y);
    *out++ = bits_of_real(z / y);
    *out++ = bits_of_real(fma(z, 1e-9, (double)x));
    *out++ = (uint64_t)(int64_t)z;
    *out++ = bits_of_real((float)z) ^ bits_of_real((float)b) >> 1;
    *out++ = bits_of_real(copysignf(x, y));
    uint32_t table[8];
    for (uint32_t k = 0; k < 8; k++) {
        table[k] = u * k + v;
    }
    *out++ = table[v % 8] - table[u % 8];
    uint64_t steps = 0;
    for (uint32_t n = u % 50 + 1; n != 1; steps++) {
        n = n % 2 ? 3 * n + 1 : n / 2;
    }
    *out = steps;
}
