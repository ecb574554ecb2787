#include "analysis/text/loops.h"

#include "program/lexical.h"

/* The index after the statement that starts at the token. */
static size_t statement_end(const Source *source, size_t at) {
    for (;;) {
        if (lexical_starts_directive(source, at)) {
            at = lexical_directive_end(source, at);
        } else if (lexical_is(source, at, "for while switch")) {
            at = lexical_skip(source, at + 1);
        } else if (lexical_is(source, at, "if")) {
            at =
                statement_end(source, lexical_skip(source, at + 1 + lexical_is(source, at + 1, "constexpr")));
            if (!lexical_is(source, at, "else")) {
                return at;
            }
            at++;
        } else {
            break;
        }
    }
    if (lexical_is(source, at, "{")) {
        return lexical_skip(source, at);
    }
    at = lexical_is(source, at, "do") ? statement_end(source, at + 1) : at;
    while (lexical_token(source, at) && !lexical_is(source, at, "; }")) {
        at = lexical_skip(source, at);
    }
    return at + lexical_is(source, at, ";");
}

Spans loops_around(const Source *source, Span span) {
    Spans loops = {0};
    Array(size_t) tails = {0}; /* the `while` of each open `do` */
    for (size_t at = 0, end = lexical_index(source, span.end); at < end; at++) {
        if (tails.count && *array_last(&tails) == at) {
            tails.count--;
        } else if (lexical_is(source, at, "for while do") && !lexical_token(source, at)->in_directive) {
            Span loop = lexical_span(source, at, statement_end(source, at));
            if (lexical_is(source, at, "do")) {
                array_push(&tails, statement_end(source, at + 1));
            }
            if (span_overlaps(loop, span)) {
                array_push(&loops, loop);
            }
        }
    }
    array_free(&tails);
    return loops;
}
