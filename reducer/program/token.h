/* C++ and CUDA as lexical tokens, without preprocessing. Any bytes can be split; PTX splits well enough to
 * count. */
#pragma once

#include "program/source.h"

typedef enum TokenKind {
    TOKEN_WORD, /* an identifier or a keyword */
    TOKEN_NUMBER,
    TOKEN_STRING, /* with its prefix; raw strings too */
    TOKEN_CHARACTER,
    TOKEN_HEADER,      /* the <name> or "name" of an #include */
    TOKEN_PUNCTUATION, /* <<< and >>> are one token each */
    TOKEN_COMMENT,
} TokenKind;

typedef struct Token {
    Span span;
    TokenKind kind;
    bool starts_line;  /* nothing but comments stands before it on its logical line */
    bool in_directive; /* part of a line that starts with # */
} Token;

typedef Array(Token) Tokens;

/* The caller frees the array. */
Tokens tokens_split(const char *text, size_t size, bool with_comments);
/* The tokens of a file, without comments. They live as long as the Source. */
const Tokens *tokens_of(const Source *source);
/* The index of the first token that starts at or after the offset; `count` if there is none. */
size_t tokens_from(const Tokens *tokens, uint32_t offset);
bool token_is(const Source *source, const Token *token, const char *spelling);
/* lexical_closing, for tokens that were split from a text which is no Source. */
size_t tokens_closing(const char *text, const Tokens *tokens, size_t open);
/* 1 for ( [ and {, -1 for ) ] and }, else 0. */
int token_nesting(const char *text, const Token *token);
