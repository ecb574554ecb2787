/* Questions about the tokens and brackets of a file, by their index in tokens_of(). They hold for any text,
 * parsed or not. An index past either end is no token, so `index - 1` and `index + 1` need no check. */
#pragma once

#include "base/map.h"
#include "program/token.h"

/* `spellings` is one spelling, or several with spaces between. */
bool spelling_among(const char *bytes, size_t size, const char *spellings);
/* Whether the byte may stand within an identifier. */
bool spelling_is_word_byte(char byte);
/* Whether two tokens would be read otherwise without a space between. */
bool spellings_join(const char *left, const char *right);

/* NULL for no token. */
const Token *lexical_token(const Source *source, size_t index);
bool lexical_is(const Source *source, size_t index, const char *spellings);
/* For a name that may have spaces in it, such as "operator new", and then is no token. */
bool lexical_equals(const Source *source, size_t index, const char *name);
bool lexical_is_word(const Source *source, size_t index);
bool lexical_is_kind(const Source *source, size_t index, TokenKind kind);
/* "" for no token. */
const char *lexical_text(const Source *source, size_t index, Arena *arena);
/* The text of the tokens from `first` up to, not including, `end`. */
Span lexical_span(const Source *source, size_t first, size_t end);
/* The index of the first token that starts at or after the offset. */
size_t lexical_index(const Source *source, uint32_t offset);

/* A bracket without a partner counts as a plain token: asked for its partner, each of these gives the index
 * that it was given, as it does for a token that is no bracket. */

/* Of a ( [ or {. */
size_t lexical_closing(const Source *source, size_t open);
/* Of those, or of the <<< of a launch. */
size_t lexical_list_closing(const Source *source, size_t open);
/* Of a ) ] } or >. */
size_t lexical_opening(const Source *source, size_t close);
/* The index after the token, or after its whole group if it opens one with ( [ or {. */
size_t lexical_skip(const Source *source, size_t index);
/* The index after the > that closes the < at `index`. A < may also compare, and so have no partner in good
 * code: the search then ends at the statement's `;`. */
size_t lexical_skip_angles(const Source *source, size_t index);
/* What the commas part in the list that opens at `open`. With `declarations`, < and > are brackets too.
 * The caller frees the array. */
Spans lexical_items(const Source *source, size_t open, bool declarations);
/* Whether brackets match within the span, and no comma stands outside them. */
bool lexical_is_one_argument(const Source *source, Span span);

bool lexical_starts_directive(const Source *source, size_t index);
/* The index after the last token of the directive that holds this one. */
size_t lexical_directive_end(const Source *source, size_t index);
/* The start of the pragmas before the offset that speak of what follows them; else the offset. */
uint32_t lexical_start_with_pragmas(const Source *source, uint32_t offset);

size_t lexical_count(const Source *source, Span span);
/* Whether the span is a single token, of those spellings; and whether it has such a token. */
bool lexical_is_only(const Source *source, Span span, const char *spellings);
bool lexical_has(const Source *source, Span span, const char *spellings);
/* Whether it has the word other than as a member's name, after `.` or `->`. */
bool lexical_has_bare(const Source *source, Span span, const char *word);
/* Whether the file has that word as a token. */
bool lexical_mentions(const Source *source, const char *word);
/* The tokens with one space between, so that equal code gives equal strings. */
const char *lexical_spelling(const Source *source, Span span, Arena *arena);
/* Code on one line: without its comments, which may be private, and its pragmas. */
const char *lexical_one_line(const char *text, Arena *arena);

/* Adds each word of the span to `counts`, which lexical_word_count reads and map_free(counts, NULL) frees. */
void lexical_count_words(const Source *source, Span span, Map *counts);
size_t lexical_word_count(const Map *counts, const char *word);

static inline Span span_of_file(const Source *source) {
    return (Span){0, (uint32_t)source->size};
}

/* The span with its indentation and line break, if nothing else stands on its lines. */
Span span_with_line(const Source *source, Span span);
