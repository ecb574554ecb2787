#include "analysis/emulation/ptx/tokens.h"

#include <ctype.h>

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' || character == '%' ||
           character == '.';
}

static const char *token_end(const char *at) {
    if (*at == '"') {
        for (at++; *at && *at != '"' && *at != '\n'; at++) {
            at += at[0] == '\\' && at[1];
        }
        return at + (*at == '"');
    }
    if (!is_in_word(*at)) {
        return at + 1;
    }
    while (is_in_word(*at) || (at[0] == ':' && at[1] == ':')) {
        at += *at == ':' ? 2 : 1;
    }
    return at;
}

PtxLexemes ptx_tokens(const char *text) {
    PtxLexemes tokens = {0};
    bool starts_line = true;
    while (*text) {
        if (isspace((unsigned char)*text)) {
            starts_line |= *text++ == '\n';
        } else if (text[0] == '/' && text[1] == '/') {
            text = strchrnul(text, '\n');
        } else if (text[0] == '/' && text[1] == '*') {
            for (text += 2; *text && (text[0] != '*' || text[1] != '/'); text++) {
            }
            text += *text ? 2 : 0;
        } else {
            const char *end = token_end(text);
            array_push(&tokens, (PtxLexeme){text, (uint32_t)(end - text), starts_line, NULL});
            starts_line = false;
            text = end;
        }
    }
    array_push(&tokens, (PtxLexeme){text, 0, true, NULL});
    return tokens;
}

bool ptx_is(const PtxLexeme *token, const char *word) {
    return token->text[0] == word[0] && strncmp(token->text, word, token->size) == 0 && !word[token->size];
}

bool ptx_is_number(const PtxLexeme *token) {
    return isdigit((unsigned char)token->text[0]);
}

bool ptx_is_name(const PtxLexeme *token) {
    return is_in_word(token->text[0]) && token->text[0] != '.' && !ptx_is_number(token);
}

uint64_t ptx_integer(const PtxLexeme *token) {
    if (!ptx_is_number(token)) {
        return 0;
    }
    int prefix = token->size > 2 && token->text[0] == '0' ? tolower((unsigned char)token->text[1]) : 0;
    if (prefix == 'f' || prefix == 'd' || prefix == 'b') {
        return strtoull(token->text + 2, NULL, prefix == 'b' ? 2 : 16);
    }
    return strtoull(token->text, NULL, 0);
}

static int nesting(const PtxLexeme *token) {
    char first = token->text[0];
    return (first == '(' || first == '[' || first == '{') - (first == ')' || first == ']' || first == '}');
}

PtxLexeme *ptx_find(PtxRange range, const char *word) {
    long depth = 0;
    for (PtxLexeme *token = range.first; token < range.end; token++) {
        if (depth <= 0 && ptx_is(token, word)) {
            return token;
        }
        depth += nesting(token);
    }
    return range.end;
}

PtxLexeme *ptx_closing(PtxRange range) {
    long depth = 0;
    for (PtxLexeme *token = range.first; token < range.end; token++) {
        depth += nesting(token);
        if (depth <= 0) {
            return token;
        }
    }
    return range.end;
}
