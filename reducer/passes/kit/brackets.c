/* Counts brackets over a file's tokens. */
#include "passes/kit/brackets.h"

static int depth_change(const Source *source, const Token *token, bool angles) {
    if (token->kind != TOKEN_PUNCTUATION) {
        return 0;
    }
    int change = 0;
    for (uint32_t at = token->span.start; at < token->span.end; at++) {
        char mark = source->text[at];
        change += mark == '(' || mark == '[' || mark == '{' || (angles && mark == '<');
        change -= mark == ')' || mark == ']' || mark == '}' || (angles && mark == '>');
    }
    return change;
}

size_t brackets_close(const Source *source, size_t open) {
    const Tokens *tokens = tokens_of(source);
    if (!lexical_is(source, open, "<<<")) {
        size_t close = lexical_closing(source, open);
        return close == open ? tokens->count : close;
    }
    size_t index = open + 1;
    while (index < tokens->count && !lexical_is(source, index, ">>> ;")) {
        index = lexical_closing(source, index) + 1;
    }
    return lexical_is(source, index, ">>>") ? index : tokens->count;
}

Spans brackets_items(const Source *source, size_t open, bool declarations) {
    const Tokens *tokens = tokens_of(source);
    size_t close = brackets_close(source, open);
    Spans items = {0};
    int depth = 0;
    for (size_t first = open + 1, index = first; close < tokens->count && index <= close; index++) {
        if (index < close && (depth > 0 || !lexical_is(source, index, ","))) {
            depth += depth_change(source, &tokens->items[index], declarations);
            continue;
        }
        if (first < index) {
            array_push(&items, (Span){tokens->items[first].span.start, tokens->items[index - 1].span.end});
        }
        first = index + 1;
    }
    return items;
}
