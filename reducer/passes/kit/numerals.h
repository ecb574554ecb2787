/* The integers in a Program's code and PTX that can be made smaller. */
#pragma once

#include "passes/pass.h"

typedef struct Numeral {
    const Source *source;
    Span digits; /* without a suffix */
    uint64_t value;
    Span name;        /* of the variable or macro that it is given to; else empty */
    bool is_size;     /* of the array of that name */
    const char *role; /* what it is to a launch, or NULL */
} Numeral;

typedef Array(Numeral) Numerals;

/* False if the token is not an integer literal. */
bool numeral_read(const Source *source, Span token, Numeral *numeral);
/* Those above 1. The caller frees the array. */
Numerals numerals_find(const PassInput *input);
