#include "passes/kit/disabled.h"

static bool is_directive(const Source *source, const Token *token, const Token *end, const char *start) {
    return token->starts_line && token + 1 < end && token_is(source, token, "#") &&
           string_starts(source->text + token[1].span.start, start);
}

/* The # that ends the branch, or `end`. */
static const Token *end_of_branch(const Source *source, const Token *token, const Token *end) {
    for (size_t depth = 0; token < end; token++) {
        bool closes = is_directive(source, token, end, "endif");
        if (!depth && (closes || is_directive(source, token, end, "el"))) {
            break;
        }
        depth = depth + is_directive(source, token, end, "if") - closes;
    }
    return token;
}

Spans disabled_spans(const Source *source) {
    const Tokens *tokens = tokens_of(source);
    Spans spans = {0};
    for (size_t i = 0; i + 3 < tokens->count; i++) {
        const Token *token = &tokens->items[i], *end = tokens->items + tokens->count, *first = token + 3;
        if (is_directive(source, token, end, "if") && token_is(source, token + 1, "if") &&
            token_is(source, token + 2, "0") && first->starts_line) {
            const Token *closing = end_of_branch(source, first, end);
            if (closing > first && closing < end) {
                array_push(&spans, {first->span.start, closing->span.start});
                i = (size_t)(closing - tokens->items);
            }
        }
    }
    return spans;
}

bool disabled_spans_hold(const Spans *spans, const Token *token) {
    array_each (span, spans) {
        if (span->start <= token->span.start && token->span.start < span->end) {
            return true;
        }
    }
    return false;
}
