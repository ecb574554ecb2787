#include "program/token.h"

#include <ctype.h>
#include <stdatomic.h>

#include "program/source_private.h"

/* The longest first. */
static const char *const operators[] = {"<<<", ">>>", "<<=", ">>=", "<=>", "->*", "...", "::", "->", "++",
                                        "--",  "<<",  ">>",  "<=",  ">=",  "==",  "!=",  "&&", "||", "+=",
                                        "-=",  "*=",  "/=",  "%=",  "&=",  "|=",  "^=",  "##", ".*", NULL};

typedef struct Lexer {
    const char *text;
    size_t size, at;
} Lexer;

/* -1 past the end, as the text may hold any byte. */
static int peek(const Lexer *lexer, size_t ahead) {
    return lexer->at + ahead < lexer->size ? (unsigned char)lexer->text[lexer->at + ahead] : -1;
}

static bool accept(Lexer *lexer, const char *spelling) {
    size_t size = strlen(spelling);
    if (size > lexer->size - lexer->at || memcmp(lexer->text + lexer->at, spelling, size) != 0) {
        return false;
    }
    lexer->at += size;
    return true;
}

static bool accept_continuation(Lexer *lexer) {
    return peek(lexer, 0) == '\\' && (accept(lexer, "\\\n") || accept(lexer, "\\\r\n"));
}

static bool is_word_byte(int byte) {
    return byte >= 0x80 || byte == '_' || byte == '$' || (byte > 0 && isalnum(byte));
}

static void skip_past(Lexer *lexer, const char *ending, size_t size) {
    const char *found = memmem(lexer->text + lexer->at, lexer->size - lexer->at, ending, size);
    lexer->at = found ? (size_t)(found - lexer->text) + size : lexer->size;
}

/* Up to the closing byte; the end of the logical line closes it too. */
static void skip_line_until(Lexer *lexer, int closing, bool escapes) {
    while (peek(lexer, 0) != -1 && peek(lexer, 0) != '\n') {
        if (accept_continuation(lexer)) {
            continue;
        }
        int byte = peek(lexer, 0);
        lexer->at += escapes && byte == '\\' && peek(lexer, 1) != -1 ? 2 : 1;
        if (byte == closing) {
            return;
        }
    }
}

static TokenKind lex_quoted(Lexer *lexer) {
    int quote = peek(lexer, 0);
    lexer->at++;
    skip_line_until(lexer, quote, true);
    return quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
}

static TokenKind lex_raw_string(Lexer *lexer) {
    enum { LONGEST_DELIMITER = 16 };
    char ending[LONGEST_DELIMITER + 2] = ")";
    size_t size = 0;
    while (size < LONGEST_DELIMITER && peek(lexer, size + 1) > ' ' && peek(lexer, size + 1) != '(') {
        size++;
        ending[size] = (char)peek(lexer, size);
    }
    if (peek(lexer, size + 1) != '(') {
        return lex_quoted(lexer);
    }
    ending[size + 1] = '"';
    lexer->at += size + 2;
    skip_past(lexer, ending, size + 2);
    return TOKEN_STRING;
}

static TokenKind lex_word(Lexer *lexer) {
    static const char *const prefixes[] = {"u8", "u", "U", "L", "", NULL};
    size_t start = lexer->at;
    for (const char *const *prefix = prefixes; *prefix; prefix++, lexer->at = start) {
        if (!accept(lexer, *prefix)) {
            continue;
        }
        if (peek(lexer, 0) == 'R' && peek(lexer, 1) == '"') {
            lexer->at++;
            return lex_raw_string(lexer);
        }
        if (peek(lexer, 0) == '"' || peek(lexer, 0) == '\'') {
            return lex_quoted(lexer);
        }
    }
    while (is_word_byte(peek(lexer, 0))) {
        lexer->at++;
    }
    return TOKEN_WORD;
}

static TokenKind lex_number(Lexer *lexer) {
    for (lexer->at++;; lexer->at++) {
        int byte = peek(lexer, 0), before = tolower((unsigned char)lexer->text[lexer->at - 1]);
        bool sign = (byte == '+' || byte == '-') && (before == 'e' || before == 'p');
        if (!is_word_byte(byte) && byte != '.' && !sign && !(byte == '\'' && is_word_byte(peek(lexer, 1)))) {
            return TOKEN_NUMBER;
        }
    }
}

static TokenKind lex(Lexer *lexer, bool expects_header) {
    int byte = peek(lexer, 0);
    if (byte == '/' && accept(lexer, "//")) {
        skip_line_until(lexer, '\n', false);
        return TOKEN_COMMENT;
    }
    if (byte == '/' && accept(lexer, "/*")) {
        skip_past(lexer, "*/", 2);
        return TOKEN_COMMENT;
    }
    if (expects_header && (byte == '<' || byte == '"')) {
        lexer->at++;
        skip_line_until(lexer, byte == '<' ? '>' : '"', false);
        return TOKEN_HEADER;
    }
    if (isdigit(byte) || (byte == '.' && isdigit(peek(lexer, 1)))) {
        return lex_number(lexer);
    }
    if (is_word_byte(byte) || byte == '"' || byte == '\'') {
        return lex_word(lexer);
    }
    for (const char *const *spelling = operators; *spelling; spelling++) {
        if (**spelling == byte && accept(lexer, *spelling)) {
            return TOKEN_PUNCTUATION;
        }
    }
    lexer->at++;
    return TOKEN_PUNCTUATION;
}

static bool spelled(const char *text, Span span, const char *spelling) {
    size_t size = span.end - span.start;
    return strlen(spelling) == size && memcmp(text + span.start, spelling, size) == 0;
}

Tokens tokens_split(const char *text, size_t size, bool with_comments) {
    Tokens tokens = {0};
    Lexer lexer = {text ? text : "", text ? size : 0, 0};
    size_t on_line = 0;
    bool in_directive = false, expects_header = false;
    accept(&lexer, "\xef\xbb\xbf");
    for (int byte; (byte = peek(&lexer, 0)) != -1;) {
        if (byte == '\n') {
            on_line = 0;
            in_directive = expects_header = false;
        }
        if (isspace(byte)) {
            lexer.at++;
            continue;
        }
        if (accept_continuation(&lexer)) {
            continue;
        }
        Token token = {.span.start = (uint32_t)lexer.at, .starts_line = on_line == 0};
        token.kind = lex(&lexer, expects_header);
        token.span.end = (uint32_t)lexer.at;
        token.in_directive = in_directive = in_directive || (on_line == 0 && byte == '#');
        if (token.kind != TOKEN_COMMENT) {
            expects_header = in_directive && on_line == 1 &&
                             (spelled(lexer.text, token.span, "include") ||
                              spelled(lexer.text, token.span, "include_next"));
            on_line++;
        }
        if (with_comments || token.kind != TOKEN_COMMENT) {
            array_push(&tokens, token);
        }
    }
    return tokens;
}

const Tokens *tokens_of(const Source *source) {
    void *known = source->map->tokens;
    if (known) {
        return known;
    }
    Tokens split = tokens_split(source->text, source->size, false);
    Tokens *tokens = memory_new(sizeof *tokens + split.count * sizeof(Token));
    tokens->items = (Token *)(tokens + 1);
    array_each (token, &split) {
        tokens->items[tokens->count++] = *token;
    }
    array_free(&split);
    if (atomic_compare_exchange_strong(&source->map->tokens, &known, tokens)) {
        return tokens;
    }
    free(tokens);
    return known;
}

size_t tokens_from(const Tokens *tokens, uint32_t offset) {
    size_t low = 0, high = tokens->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tokens->items[middle].span.start < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool token_is(const Source *source, const Token *token, const char *spelling) {
    return spelled(source->text, token->span, spelling);
}

int token_nesting(const char *text, const Token *token) {
    if (token->kind != TOKEN_PUNCTUATION) {
        return 0;
    }
    char mark = text[token->span.start];
    return (mark == '(' || mark == '[' || mark == '{') - (mark == ')' || mark == ']' || mark == '}');
}

size_t tokens_closing(const char *text, const Tokens *tokens, size_t open) {
    int depth = 0;
    for (size_t at = open; at < tokens->count; at++) {
        depth += token_nesting(text, &tokens->items[at]);
        if (depth <= 0) {
            return at;
        }
    }
    return open;
}
