#include "program/private_values.h"

#include <ctype.h>

enum { MOST_SINGLE_SETTINGS = 256, MOST_SINGLE_ROWS = 64, GROUPS = 32, BINARY_VALUE_BYTES = 8 };

static void add_words(const Source *file, Span span, Spans *words) {
    Spans found = private_words(file->text, span);
    array_each (word, &found) {
        array_push(words, *word);
    }
    array_free(&found);
}

/* A script's names are code. Its values stand in strings and comments. */
static void add_quoted_words(const Source *file, Spans *words) {
    const char *text = file->text;
    for (const char *at = text + (string_starts(text, "#!") ? source_line(file, 1).end : 0);
         (at = strpbrk(at, "\"'#"));) {
        bool is_triple = *at != '#' && at[1] == *at && at[2] == *at;
        char closing[] = {(char)(*at == '#' ? '\n' : *at), (char)(is_triple ? *at : 0), *at, 0};
        const char *end = at + strlen(closing);
        while (*end && !string_starts(end, closing)) {
            end += 1 + (*end == '\\' && end[1]);
        }
        add_words(file, (Span){(uint32_t)(at - text), (uint32_t)(end - text)}, words);
        at = *end ? end + strlen(closing) : end;
    }
}

Spans private_values(const Source *file) {
    DataForm form = private_data_form(file);
    Spans words = {0};
    if (form == DATA_SCRIPT) {
        add_quoted_words(file, &words);
    } else if (form < DATA_BINARY) {
        uint32_t start = string_starts(file->text, "#!") ? source_line(file, 1).end : 0;
        add_words(file, (Span){start, (uint32_t)file->size}, &words);
    }
    for (uint32_t at = 0; form == DATA_BINARY && at < file->size; at += BINARY_VALUE_BYTES) {
        array_push(&words, {at, at + BINARY_VALUE_BYTES < file->size ? at + BINARY_VALUE_BYTES
                                                                     : (uint32_t)file->size});
    }
    return words;
}

bool private_value_is_neutral(const Source *file, DataForm form, Span value) {
    for (uint32_t at = value.start; at < value.end; at++) {
        char byte = file->text[at];
        if (form == DATA_BINARY ? byte != 0 : byte != 'x' && byte != '1' && !ispunct((unsigned char)byte)) {
            return false;
        }
    }
    return true;
}

size_t private_group_size(DataForm form, size_t count) {
    return count <= (form <= DATA_SETTINGS ? MOST_SINGLE_SETTINGS : MOST_SINGLE_ROWS)
               ? 1
               : (count + GROUPS - 1) / GROUPS;
}

bool private_is_uncut(const Source *file, const Failure *failure) {
    DataForm form = private_data_form(file);
    if (form == DATA_PRODUCT || form == DATA_LARGE) {
        return true;
    }
    Spans values = private_values(file);
    size_t real = 0;
    array_each (value, &values) {
        real += !private_value_is_neutral(file, form, *value);
    }
    array_free(&values);
    return private_stays_whole(file, failure) ? real > 0 : private_group_size(form, real) > 1;
}
