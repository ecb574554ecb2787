/* Bracket matching over lexical tokens. */
#include "analysis/text/scan.h"

static const char *const openers[] = {"(", "[", "{", NULL};
static const char *const closers[] = {")", "]", "}", NULL};

int span_compare(Span left, Span right) {
    if (left.start != right.start) {
        return left.start < right.start ? -1 : 1;
    }
    return (left.end < right.end) - (left.end > right.end);
}

Scan scan_of(const Source *source) {
    return (Scan){source, tokens_of(source)};
}

size_t scan_from(Scan scan, uint32_t offset) {
    return tokens_from(scan.tokens, offset);
}

const Token *scan_token(Scan scan, size_t index) {
    return index < scan.tokens->count ? &scan.tokens->items[index] : NULL;
}

bool scan_is(Scan scan, size_t index, const char *spelling) {
    const Token *token = scan_token(scan, index);
    return token && token_is(scan.source, token, spelling);
}

bool scan_among(Scan scan, size_t index, const char *const *spellings) {
    for (; *spellings; spellings++) {
        if (scan_is(scan, index, *spellings)) {
            return true;
        }
    }
    return false;
}

bool scan_is_word(Scan scan, size_t index) {
    const Token *token = scan_token(scan, index);
    return token && token->kind == TOKEN_WORD;
}

Span scan_span(Scan scan, size_t first, size_t end) {
    if (first >= end || end > scan.tokens->count) {
        return (Span){0};
    }
    return (Span){scan.tokens->items[first].span.start, scan.tokens->items[end - 1].span.end};
}

size_t scan_line_end(Scan scan, size_t index) {
    do {
        index++;
    } while (index < scan.tokens->count && !scan.tokens->items[index].starts_line);
    return index;
}

static int nesting(Scan scan, size_t index) {
    return scan_among(scan, index, openers) - scan_among(scan, index, closers);
}

size_t scan_skip(Scan scan, size_t index) {
    int depth = 0;
    do {
        depth += nesting(scan, index++);
    } while (depth > 0 && index < scan.tokens->count);
    return index;
}

static int angles_closed(Scan scan, size_t index) {
    return scan_is(scan, index, ">") + 2 * scan_is(scan, index, ">>") + 3 * scan_is(scan, index, ">>>") -
           scan_is(scan, index, "<");
}

size_t scan_skip_angles(Scan scan, size_t index) {
    int depth = 0;
    do {
        depth -= angles_closed(scan, index);
        index = scan_skip(scan, index);
    } while (depth > 0 && index < scan.tokens->count && !scan_is(scan, index, ";"));
    return index;
}

size_t scan_opener(Scan scan, size_t index) {
    bool angled = angles_closed(scan, index) > 0;
    int depth = 0;
    for (size_t at = index; at < scan.tokens->count && !(angled && scan_is(scan, at, ";")); at--) {
        depth += angled ? angles_closed(scan, at) : -nesting(scan, at);
        if (depth <= 0) {
            return at;
        }
    }
    return index;
}

bool scan_is_one_argument(const Source *source, Span span) {
    Scan scan = scan_of(source);
    int depth = 0;
    for (size_t at = scan_from(scan, span.start), end = scan_from(scan, span.end); at < end; at++) {
        depth += nesting(scan, at) + scan_is(scan, at, "<<<") - (depth > 0 && scan_is(scan, at, ">>>"));
        if (depth < 0 || (depth == 0 && scan_is(scan, at, ","))) {
            return false;
        }
    }
    return depth == 0;
}

bool scan_mentions(const Source *source, const char *word) {
    if (!source->text || !*word) {
        return false;
    }
    for (const char *at = strstr(source->text, word); at; at = strstr(at + 1, word)) {
        Scan scan = scan_of(source);
        if (scan_is(scan, scan_from(scan, (uint32_t)(at - source->text)), word)) {
            return true;
        }
    }
    return false;
}
