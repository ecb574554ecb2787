/* Finds one's way in the arguments of a framework's macros. */
#include "passes/frameworks/suite.h"
#include "program/lexical.h"

bool name_among(const char *name, const char *names) {
    return *name && spelling_among(name, strlen(name), names);
}

const char *range_text(TokenRange range, Arena *arena) {
    Span span = range_span(range);
    return range.first < range.end ? arena_copy(arena, range.source->text + span.start, span.end - span.start)
                                   : "";
}

TokenRange range_inside(const Source *source, size_t open) {
    size_t close =
        lexical_is(source, open, "<") ? lexical_skip_angles(source, open) - 1 : lexical_closing(source, open);
    return (TokenRange){source, open + 1, close > open ? close : open + 1};
}

/* People write a space before a comparison, and none before template arguments. */
size_t range_step(TokenRange range, size_t at) {
    const Source *source = range.source;
    if (lexical_is(source, at, "<") && lexical_is_kind(source, at - 1, TOKEN_WORD) &&
        lexical_span(source, at - 1, at).end == lexical_span(source, at, at + 1).start) {
        size_t close = range_inside(source, at).end;
        return close <= range.end && lexical_is(source, close, "> >> >>>") ? close + 1 : at + 1;
    }
    return lexical_is(source, at, "( [ {") ? lexical_closing(source, at) + 1 : at + 1;
}

size_t range_find(TokenRange range, const char *spellings) {
    size_t at = range.first;
    while (at < range.end && !lexical_is(range.source, at, spellings)) {
        at = range_step(range, at);
    }
    return at < range.end ? at : range.end;
}

size_t range_name(TokenRange range) {
    size_t at = range.first + lexical_is(range.source, range.first, "::");
    for (;;) {
        size_t next = lexical_is(range.source, at + 1, "<") ? range_step(range, at + 1) : at + 1;
        if (next + 1 >= range.end || !lexical_is(range.source, next, "::")) {
            return at;
        }
        at = next + 1;
    }
}

TokenRanges range_split(TokenRange range) {
    TokenRanges parts = {0};
    while (range.first < range.end) {
        size_t comma = range_find(range, ",");
        array_push(&parts, (TokenRange){range.source, range.first, comma});
        range.first = comma + 1;
    }
    return parts;
}

size_t range_statement_end(TokenRange rest) {
    const Source *source = rest.source;
    for (;;) {
        size_t last = range_find(rest, "; { }");
        if (last == rest.end || lexical_is(source, last, "}")) {
            return last;
        }
        rest.first = range_step(rest, last);
        if (rest.first >= rest.end ||
            !lexical_is(source, rest.first, lexical_is(source, last, "{") ? "else catch ; , ." : "else")) {
            return rest.first < rest.end ? rest.first : rest.end;
        }
    }
}
