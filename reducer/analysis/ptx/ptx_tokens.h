/* The tokens of PTX. Unlike in C++, `ld.shared::cta.u32`, `%tid.x` and `$L__BB0_1` are one word each. */
#pragma once

#include "program/source.h"

typedef struct PtxToken {
    Span span;
    bool starts_line;
    /* Filled in by the parser: the innermost item that holds it, and whether it declares a name there. */
    size_t item;
    bool declares;
} PtxToken;

typedef Array(PtxToken) PtxTokens;

/* Adds the comments to `comments`. The caller frees the array. */
PtxTokens ptx_tokens_split(const char *text, Span part, Spans *comments);
