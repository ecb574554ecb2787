/* Questions about the tokens of a file, by their index in tokens_of(). They hold for any text, parsed or not.
 * An index past either end is no token, so `index - 1` and `index + 1` need no check. */
#pragma once

#include "base/map.h"
#include "program/token.h"

/* `spellings` is one spelling, or several with spaces between. */
bool spelling_among(const char *bytes, size_t size, const char *spellings);
/* Whether the byte may stand within an identifier. */
bool spelling_is_word_byte(char byte);
/* Whether two tokens would be read otherwise without a space between. */
bool spellings_join(const char *left, const char *right);

bool lexical_is(const Source *source, size_t index, const char *spellings);
bool lexical_is_kind(const Source *source, size_t index, TokenKind kind);
/* "" for no token. */
const char *lexical_text(const Source *source, size_t index, Arena *arena);
/* The text of the tokens from `first` up to, not including, `end`. */
Span lexical_span(const Source *source, size_t first, size_t end);
/* The index of the first token that starts at or after the offset. */
size_t lexical_index(const Source *source, uint32_t offset);
/* The bracket that closes the one at `open`; `open` itself if that is none, or is never closed. */
size_t lexical_closing(const Source *source, size_t open);

bool lexical_starts_directive(const Source *source, size_t index);
/* The index after the last token of the directive that holds this one. */
size_t lexical_directive_end(const Source *source, size_t index);

size_t lexical_count(const Source *source, Span span);
/* Whether the span is a single token, of those spellings; and whether it has such a token. */
bool lexical_is_only(const Source *source, Span span, const char *spellings);
bool lexical_has(const Source *source, Span span, const char *spellings);
/* Whether it has the word other than as a member's name, after `.` or `->`. */
bool lexical_has_bare(const Source *source, Span span, const char *word);
/* The tokens with one space between, so that equal code gives equal strings. */
const char *lexical_spelling(const Source *source, Span span, Arena *arena);

/* Adds each word of the span to `counts`, which lexical_word_count reads and map_free(counts, NULL) frees. */
void lexical_count_words(const Source *source, Span span, Map *counts);
size_t lexical_word_count(const Map *counts, const char *word);

static inline Span span_of_file(const Source *source) {
    return (Span){0, (uint32_t)source->size};
}
