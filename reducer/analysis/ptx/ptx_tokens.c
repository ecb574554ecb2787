/* Splits PTX into words, strings, comments and single marks. */
#include "analysis/ptx/ptx_tokens.h"

#include <ctype.h>

static bool pair_at(const char *text, uint32_t at, uint32_t end, const char *pair) {
    return at + 1 < end && text[at] == pair[0] && text[at + 1] == pair[1];
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_$%.", character));
}

/* `at` itself if no comment starts there. */
static uint32_t comment_end(const char *text, uint32_t at, uint32_t end) {
    if (pair_at(text, at, end, "//")) {
        const char *line_end = memchr(text + at, '\n', end - at);
        return line_end ? (uint32_t)(line_end - text) : end;
    }
    if (pair_at(text, at, end, "/*")) {
        const char *close = memmem(text + at + 2, end - at - 2, "*/", 2);
        return close ? (uint32_t)(close - text) + 2 : end;
    }
    return at;
}

static uint32_t token_end(const char *text, uint32_t at, uint32_t end) {
    if (text[at] == '"') {
        do {
            at++;
        } while (at < end && text[at] != '"' && text[at] != '\n');
        return at < end && text[at] == '"' ? at + 1 : at;
    }
    if (!is_word_character(text[at])) {
        return at + 1;
    }
    while (at < end && (is_word_character(text[at]) || pair_at(text, at, end, "::"))) {
        at += text[at] == ':' ? 2 : 1;
    }
    return at;
}

PtxTokens ptx_tokens_split(const char *text, Span part, Spans *comments) {
    PtxTokens tokens = {0};
    bool starts_line = true;
    for (uint32_t at = part.start, end; at < part.end; at = end) {
        end = comment_end(text, at, part.end);
        if (end > at) {
            array_push(comments, (Span){at, end});
        } else if (isspace((unsigned char)text[at])) {
            starts_line |= text[at] == '\n';
            end = at + 1;
        } else {
            end = token_end(text, at, part.end);
            array_push(&tokens, (PtxToken){.span = {at, end}, .starts_line = starts_line});
            starts_line = false;
        }
    }
    return tokens;
}
