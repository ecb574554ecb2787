#include "analysis/text/lexical.h"

#include <ctype.h>

static const Token *token_at(const Source *source, size_t index) {
    const Tokens *tokens = tokens_of(source);
    return index < tokens->count ? &tokens->items[index] : NULL;
}

bool spelling_among(const char *bytes, size_t size, const char *spellings) {
    while (*spellings) {
        size_t length = strcspn(spellings, " ");
        if (length == size && memcmp(spellings, bytes, size) == 0) {
            return true;
        }
        spellings += length + (spellings[length] == ' ');
    }
    return false;
}

bool spelling_is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

bool spellings_join(const char *left, const char *right) {
    char *both = string_format("%s%s", left, right);
    Tokens tokens = tokens_split(both, strlen(both), true);
    bool join = tokens.count != 2 || tokens.items[0].span.end != strlen(left);
    array_free(&tokens);
    free(both);
    return join;
}

bool lexical_is(const Source *source, size_t index, const char *spellings) {
    const Token *token = token_at(source, index);
    return token &&
           spelling_among(source->text + token->span.start, token->span.end - token->span.start, spellings);
}

bool lexical_is_kind(const Source *source, size_t index, TokenKind kind) {
    const Token *token = token_at(source, index);
    return token && token->kind == kind;
}

const char *lexical_text(const Source *source, size_t index, Arena *arena) {
    const Token *token = token_at(source, index);
    return token ? arena_copy(arena, source->text + token->span.start, token->span.end - token->span.start)
                 : "";
}

Span lexical_span(const Source *source, size_t first, size_t end) {
    const Token *start = token_at(source, first), *last = token_at(source, end - 1);
    return start && last && first < end ? (Span){start->span.start, last->span.end} : (Span){0};
}

size_t lexical_index(const Source *source, uint32_t offset) {
    return tokens_from(tokens_of(source), offset);
}

size_t lexical_closing(const Source *source, size_t open) {
    size_t depth = 0;
    if (!lexical_is(source, open, "( [ {")) {
        return open;
    }
    for (size_t i = open; token_at(source, i); i++) {
        depth += lexical_is(source, i, "( [ {");
        if (lexical_is(source, i, ") ] }") && --depth == 0) {
            return i;
        }
    }
    return open;
}

bool lexical_starts_directive(const Source *source, size_t index) {
    const Token *token = token_at(source, index);
    return token && token->in_directive && token->starts_line;
}

size_t lexical_directive_end(const Source *source, size_t index) {
    const Token *token;
    do {
        token = token_at(source, ++index);
    } while (token && token->in_directive && !token->starts_line);
    return index;
}

size_t lexical_count(const Source *source, Span span) {
    return span_is_empty(span) ? 0 : lexical_index(source, span.end) - lexical_index(source, span.start);
}

bool lexical_is_only(const Source *source, Span span, const char *spellings) {
    return lexical_count(source, span) == 1 && lexical_has(source, span, spellings);
}

bool lexical_has(const Source *source, Span span, const char *spellings) {
    size_t end = lexical_index(source, span.end);
    for (size_t i = lexical_index(source, span.start); i < end; i++) {
        if (lexical_is(source, i, spellings)) {
            return true;
        }
    }
    return false;
}

bool lexical_has_bare(const Source *source, Span span, const char *word) {
    size_t end = lexical_index(source, span.end);
    for (size_t i = lexical_index(source, span.start); i < end; i++) {
        if (lexical_is(source, i, word) && !lexical_is(source, i - 1, ". ->")) {
            return true;
        }
    }
    return false;
}

const char *lexical_spelling(const Source *source, Span span, Arena *arena) {
    Text text = {0};
    size_t end = lexical_index(source, span.end);
    for (size_t i = lexical_index(source, span.start); i < end; i++) {
        Span token = lexical_span(source, i, i + 1);
        text_add(&text, text.size ? " " : "");
        text_append(&text, source->text + token.start, token.end - token.start);
    }
    const char *spelling = arena_string(arena, text_string(&text));
    text_free(&text);
    return spelling;
}

void lexical_count_words(const Source *source, Span span, Map *counts) {
    Arena arena = {0};
    size_t end = lexical_index(source, span.end);
    for (size_t i = lexical_index(source, span.start); i < end; i++) {
        if (lexical_is_kind(source, i, TOKEN_WORD)) {
            const char *word = lexical_text(source, i, &arena);
            map_put(counts, word, (void *)(lexical_word_count(counts, word) + 1));
        }
    }
    arena_free(&arena);
}

size_t lexical_word_count(const Map *counts, const char *word) {
    return (size_t)map_get(counts, word);
}
