/* Splits PTX into tokens. A word keeps its dots: `ld.global.u32` and `%tid.x` are one token each. */
#pragma once

#include "base/text.h"

typedef struct PtxLexeme {
    const char *text; /* not terminated */
    uint32_t size;
    bool starts_line;
    struct PtxSymbol *symbol; /* what it names, once that is looked up */
} PtxLexeme;

/* The last one is empty. */
typedef Array(PtxLexeme) PtxLexemes;

typedef struct PtxRange {
    PtxLexeme *first, *end;
} PtxRange;

/* The tokens borrow the text. */
PtxLexemes ptx_tokens(const char *text);
bool ptx_is(const PtxLexeme *token, const char *word);
bool ptx_is_name(const PtxLexeme *token);
bool ptx_is_number(const PtxLexeme *token);
/* Of an integer, or the bits of 0f... and 0d... */
uint64_t ptx_integer(const PtxLexeme *token);
/* The first such word outside brackets, or the end. */
PtxLexeme *ptx_find(PtxRange range, const char *word);
/* The bracket that closes the first token, or the end. */
PtxLexeme *ptx_closing(PtxRange range);
