#include "program/lexical.h"

#include <ctype.h>

#include "base/pattern.h"

const Token *lexical_token(const Source *source, size_t index) {
    const Tokens *tokens = tokens_of(source);
    return index < tokens->count ? &tokens->items[index] : NULL;
}

bool spelling_among(const char *bytes, size_t size, const char *spellings) {
    while (*spellings) {
        size_t length = 0;
        while (spellings[length] && spellings[length] != ' ') {
            length++;
        }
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
    const Token *token = lexical_token(source, index);
    return token &&
           spelling_among(source->text + token->span.start, token->span.end - token->span.start, spellings);
}

bool lexical_is_kind(const Source *source, size_t index, TokenKind kind) {
    const Token *token = lexical_token(source, index);
    return token && token->kind == kind;
}

bool lexical_equals(const Source *source, size_t index, const char *name) {
    const Token *token = lexical_token(source, index);
    return token && token_is(source, token, name);
}

bool lexical_is_word(const Source *source, size_t index) {
    return lexical_is_kind(source, index, TOKEN_WORD);
}

const char *lexical_text(const Source *source, size_t index, Arena *arena) {
    const Token *token = lexical_token(source, index);
    return token ? arena_copy(arena, source->text + token->span.start, token->span.end - token->span.start)
                 : "";
}

Span lexical_span(const Source *source, size_t first, size_t end) {
    const Token *start = lexical_token(source, first), *last = lexical_token(source, end - 1);
    return start && last && first < end ? (Span){start->span.start, last->span.end} : (Span){0};
}

size_t lexical_index(const Source *source, uint32_t offset) {
    return tokens_from(tokens_of(source), offset);
}

static int nesting(const Source *source, size_t index) {
    const Token *token = lexical_token(source, index);
    return token ? token_nesting(source->text, token) : 0;
}

static int angles_closed(const Source *source, size_t index) {
    return lexical_is(source, index, ">") + 2 * lexical_is(source, index, ">>") +
           3 * lexical_is(source, index, ">>>") - lexical_is(source, index, "<");
}

size_t lexical_closing(const Source *source, size_t open) {
    return tokens_closing(source->text, tokens_of(source), open);
}

size_t lexical_list_closing(const Source *source, size_t open) {
    if (!lexical_is(source, open, "<<<")) {
        return lexical_closing(source, open);
    }
    size_t at = open + 1;
    while (lexical_token(source, at) && !lexical_is(source, at, ">>> ;")) {
        at = lexical_skip(source, at);
    }
    return lexical_is(source, at, ">>>") ? at : open;
}

size_t lexical_opening(const Source *source, size_t close) {
    bool angled = angles_closed(source, close) > 0;
    int depth = 0;
    for (size_t at = close; lexical_token(source, at) && !(angled && lexical_is(source, at, ";")); at--) {
        depth += angled ? angles_closed(source, at) : -nesting(source, at);
        if (depth <= 0) {
            return at;
        }
    }
    return close;
}

size_t lexical_skip(const Source *source, size_t index) {
    return lexical_closing(source, index) + 1;
}

size_t lexical_skip_angles(const Source *source, size_t index) {
    int depth = 0;
    do {
        depth -= angles_closed(source, index);
        index = lexical_skip(source, index);
    } while (depth > 0 && lexical_token(source, index) && !lexical_is(source, index, ";"));
    return index;
}

Spans lexical_items(const Source *source, size_t open, bool declarations) {
    size_t close = lexical_list_closing(source, open);
    Spans items = {0};
    int depth = 0;
    for (size_t first = open + 1, at = first; at <= close; at++) {
        if (at < close && (depth > 0 || !lexical_is(source, at, ","))) {
            depth += nesting(source, at) - (declarations ? angles_closed(source, at) : 0);
            continue;
        }
        if (first < at) {
            array_push(&items, lexical_span(source, first, at));
        }
        first = at + 1;
    }
    return items;
}

bool lexical_is_one_argument(const Source *source, Span span) {
    int depth = 0;
    for (size_t at = lexical_index(source, span.start), end = lexical_index(source, span.end); at < end;
         at++) {
        depth += nesting(source, at) + lexical_is(source, at, "<<<") -
                 (depth > 0 && lexical_is(source, at, ">>>"));
        if (depth < 0 || (depth == 0 && lexical_is(source, at, ","))) {
            return false;
        }
    }
    return depth == 0;
}

bool lexical_starts_directive(const Source *source, size_t index) {
    const Token *token = lexical_token(source, index);
    return token && token->in_directive && token->starts_line;
}

size_t lexical_directive_end(const Source *source, size_t index) {
    const Token *token;
    do {
        token = lexical_token(source, ++index);
    } while (token && token->in_directive && !token->starts_line);
    return index;
}

uint32_t lexical_start_with_pragmas(const Source *source, uint32_t offset) {
    const Tokens *tokens = tokens_of(source);
    size_t first = tokens_from(tokens, offset);
    while (first > 0 && tokens->items[first - 1].in_directive) {
        do {
            first--;
        } while (first > 0 && !lexical_starts_directive(source, first));
        if (!lexical_is(source, first + 1, "pragma") ||
            !lexical_is(source, first + 2,
                        "unroll nounroll omp acc nv_exec_check_disable hd_warning_disable")) {
            break;
        }
        offset = tokens->items[first].span.start;
    }
    return offset;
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

bool lexical_mentions(const Source *source, const char *word) {
    if (!source->text || !*word) {
        return false;
    }
    for (const char *at = strstr(source->text, word); at; at = strstr(at + 1, word)) {
        if (lexical_equals(source, lexical_index(source, (uint32_t)(at - source->text)), word)) {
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

const char *lexical_one_line(const char *text, Arena *arena) {
    char *line = pattern_replace("(?://.*|/\\*(?s:.*?)\\*/|#\\s*pragma\\b.*|\\s)+", text, " ");
    const char *copy = arena_string(arena, line);
    free(line);
    return copy;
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

static bool is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r';
}

Span span_with_line(const Source *source, Span span) {
    const char *text = source->text;
    Span line = span;
    while (line.start > 0 && is_blank(text[line.start - 1])) {
        line.start--;
    }
    if (span_is_empty(span) || (line.start > 0 && text[line.start - 1] != '\n')) {
        return span;
    }
    if (text[line.end - 1] == '\n') {
        return line;
    }
    while (is_blank(text[line.end])) {
        line.end++;
    }
    if (line.end == source->size) {
        return line;
    }
    return text[line.end] == '\n' ? (Span){line.start, line.end + 1} : span;
}
