/* Finds one's way among the tokens of a file. Indexes past the end are harmless: they match nothing. */
#pragma once

#include "program/token.h"

typedef struct Scan {
    const Source *source;
    const Tokens *tokens;
} Scan;

static inline Span span_union(Span left, Span right) {
    return (Span){left.start < right.start ? left.start : right.start,
                  left.end > right.end ? left.end : right.end};
}
static inline bool span_equal(Span left, Span right) {
    return left.start == right.start && left.end == right.end;
}
/* By start, and the outer before the inner. */
int span_compare(Span left, Span right);

Scan scan_of(const Source *source);
/* The index of the first token at or after the offset. */
size_t scan_from(Scan scan, uint32_t offset);
/* NULL past the end. */
const Token *scan_token(Scan scan, size_t index);
bool scan_is(Scan scan, size_t index, const char *spelling);
bool scan_among(Scan scan, size_t index, const char *const *spellings);
bool scan_is_word(Scan scan, size_t index);
/* Of the tokens from `first` up to, not including, `end`. */
Span scan_span(Scan scan, size_t first, size_t end);
/* The index of the first token of the next logical line. */
size_t scan_line_end(Scan scan, size_t index);
/* The index after the token, or after the whole group if it opens one with ( [ or {. */
size_t scan_skip(Scan scan, size_t index);
/* The index after the > that closes the < at `index`. */
size_t scan_skip_angles(Scan scan, size_t index);
/* The index of what the ) ] } or > at `index` closes; `index` if nothing does. */
size_t scan_opener(Scan scan, size_t index);
/* Whether brackets match within the span, and no comma stands outside them. */
bool scan_is_one_argument(const Source *source, Span span);
/* Whether the file has that word as a token. */
bool scan_mentions(const Source *source, const char *word);
