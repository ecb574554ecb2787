#include "program/nvcc/chevrons.h"

#include "program/lexical.h"

enum { SIGNS = 3 };

static bool is_made_of(const Text *code, Span span, const char *characters) {
    return strspn(code->bytes + span.start, characters) >= span.end - span.start;
}

/* The token after those from `first` that are three such signs in all, with only blanks between; else 0. */
static size_t end_of_bracket(const Text *code, const Tokens *tokens, size_t first, const char *sign) {
    size_t count = 0, at = first;
    for (; count < SIGNS && at < tokens->count && is_made_of(code, tokens->items[at].span, sign); at++) {
        Span span = tokens->items[at].span;
        if (at > first && !is_made_of(code, (Span){tokens->items[at - 1].span.end, span.start}, " \t")) {
            return 0;
        }
        count += span.end - span.start;
    }
    return count == SIGNS ? at : 0;
}

static void join(Text *code, const Tokens *tokens, size_t first, size_t end) {
    char *start = code->bytes + tokens->items[first].span.start;
    size_t size = tokens->items[end - 1].span.end - tokens->items[first].span.start;
    char sign = *start;
    memset(start, ' ', size);
    memset(sign == '<' ? start : start + size - SIGNS, sign, SIGNS);
}

static void join_launch(Text *code, const Tokens *tokens, size_t first, size_t inside) {
    int depth = 0;
    for (size_t at = inside; at < tokens->count && depth >= 0; at++) {
        size_t end = depth ? 0 : end_of_bracket(code, tokens, at, ">");
        if (end && end < tokens->count && code->bytes[tokens->items[end].span.start] == '(') {
            join(code, tokens, first, inside);
            join(code, tokens, at, end);
            return;
        }
        depth += token_nesting(code->bytes, &tokens->items[at]) -
                 (!depth && code->bytes[tokens->items[at].span.start] == ';');
    }
}

void chevrons_join(Text *code) {
    Tokens tokens = tokens_split(text_string(code), code->size, false);
    for (size_t at = 1; at < tokens.count; at++) {
        size_t inside = end_of_bracket(code, &tokens, at, "<");
        Span before = tokens.items[at - 1].span;
        if (inside && !spelling_among(code->bytes + before.start, before.end - before.start, "operator")) {
            join_launch(code, &tokens, at, inside);
            at = inside;
        }
    }
    array_free(&tokens);
}
