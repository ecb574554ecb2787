/* Reads one declaration of preprocessed C++ just far enough to know where it ends and what it declares. */
#pragma once

#include "program/token.h"

typedef struct PreludeCode {
    const char *text;
    Tokens tokens;
} PreludeCode;

/* False past the last token. */
bool code_is(const PreludeCode *code, size_t index, const char *spelling);
/* The token's spelling, valid until `buffer` changes. */
const char *code_spell(const PreludeCode *code, size_t index, Text *buffer);
/* As lexical_skip. */
size_t code_skip_group(const PreludeCode *code, size_t index);

typedef Array(size_t) Indices;

typedef struct DeclarationReading {
    size_t end;       /* the index after its last token */
    Indices names;    /* it matters only to code that spells one of these tokens; none: it always may */
    bool is_operator; /* nobody spells an operator, so `names` are the words of its parameters */
    bool is_type;
} DeclarationReading;

/* The caller frees `names`. */
DeclarationReading declaration_read(const PreludeCode *code, size_t start);
