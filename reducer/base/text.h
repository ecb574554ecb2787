/* Strings. Every `char *` that is returned belongs to the caller. */
#pragma once

#include <stdarg.h>

#include "base/array.h"

/* NULL stays NULL. */
char *string_copy(const char *string);
char *string_slice(const char *bytes, size_t size);
__attribute__((format(printf, 1, 2))) char *string_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *string_vformat(const char *format, va_list arguments);
char *string_trim(const char *string);
char *string_replace(const char *string, const char *old, const char *replacement);
/* Valid UTF-8, for JSON and reports: other bytes, and NUL, become U+FFFD. */
char *string_utf8(const char *bytes, size_t size);
/* Frees *slot and stores `value`, which it takes. */
void string_set(char **slot, char *value);

/* NULL equals only NULL. */
bool string_equal(const char *left, const char *right);
bool string_starts(const char *string, const char *prefix);
bool string_ends(const char *string, const char *suffix);
/* Whether a NULL-terminated table holds the string. */
bool string_among(const char *string, const char *const *table);
/* Edits needed to turn one into the other, for "did you mean". */
size_t string_distance(const char *left, const char *right);

/* A growing run of bytes, always followed by a NUL. A zeroed Text is empty. */
typedef struct Text {
    char *bytes;
    size_t size, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t size);
void text_add(Text *text, const char *string);
void text_char(Text *text, char character);
__attribute__((format(printf, 2, 3))) void text_format(Text *text, const char *format, ...);
/* Never NULL; valid until the text changes. */
const char *text_string(const Text *text);
/* Hands over the bytes, never NULL, and leaves the text empty. */
char *text_take(Text *text);
void text_free(Text *text);

/* A list that owns its strings. Once it has had one, a NULL follows the last, so `items` is an argv. */
typedef Array(char *) Strings;

void strings_add(Strings *list, const char *string);
void strings_take(Strings *list, char *string);
/* Adds the string unless the list has it; says whether it did. */
bool strings_add_new(Strings *list, const char *string);
void strings_extend(Strings *list, const Strings *more);
void strings_remove(Strings *list, size_t index);
bool strings_have(const Strings *list, const char *string);
void strings_sort(Strings *list);
Strings strings_copy(const Strings *list);
/* Splits at any of the separators and drops empty parts. */
Strings strings_split(const char *string, const char *separators);
char *strings_join(const Strings *list, const char *separator);
void strings_free(Strings *list);
