#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

char *string_copy(const char *string) {
    return string ? string_slice(string, strlen(string)) : NULL;
}

char *string_slice(const char *bytes, size_t size) {
    char *copy = memory_new(size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *string_vformat(const char *format, va_list arguments) {
    char *string = NULL;
    return vasprintf(&string, format, arguments) < 0 ? string_copy("") : string;
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vformat(format, arguments);
    va_end(arguments);
    return string;
}

char *string_trim(const char *string) {
    while (isspace((unsigned char)*string)) {
        string++;
    }
    size_t size = strlen(string);
    while (size && isspace((unsigned char)string[size - 1])) {
        size--;
    }
    return string_slice(string, size);
}

char *string_replace(const char *string, const char *old, const char *replacement) {
    Text out = {0};
    for (const char *hit; *old && (hit = strstr(string, old)); string = hit + strlen(old)) {
        text_append(&out, string, (size_t)(hit - string));
        text_add(&out, replacement);
    }
    text_add(&out, string);
    return text_take(&out);
}

/* The length of the well-formed character at `bytes`, or 0. */
static size_t utf8_length(const unsigned char *bytes, size_t size) {
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
    size_t length = *bytes < 0x80 ? 1 : *bytes < 0xc0 ? 0 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;
    if (!length || length > size || *bytes > 0xf4) {
        return 0;
    }
    uint32_t code = length == 1 ? *bytes : *bytes & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

char *string_utf8(const char *bytes, size_t size) {
    Text out = {0};
    for (size_t at = 0; at < size;) {
        size_t length = utf8_length((const unsigned char *)bytes + at, size - at);
        if (length) {
            text_append(&out, bytes + at, length);
        } else {
            text_add(&out, "\xef\xbf\xbd");
        }
        at += length ? length : 1;
    }
    return text_take(&out);
}

void string_set(char **slot, char *value) {
    free(*slot);
    *slot = value;
}

bool string_equal(const char *left, const char *right) {
    return left == right || (left && right && strcmp(left, right) == 0);
}

bool string_starts(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char *string, const char *suffix) {
    size_t size = strlen(string), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(string + size - suffix_size, suffix) == 0;
}

bool string_among(const char *string, const char *const *table) {
    for (; *table; table++) {
        if (string_equal(string, *table)) {
            return true;
        }
    }
    return false;
}

size_t string_distance(const char *left, const char *right) {
    size_t size = strlen(right);
    size_t *row = memory_new((size + 1) * sizeof *row);
    for (size_t j = 0; j <= size; j++) {
        row[j] = j;
    }
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            size_t changed = diagonal + (*left != right[j - 1]);
            size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < skipped ? changed : skipped;
        }
    }
    size_t distance = row[size];
    free(row);
    return distance;
}

void text_append(Text *text, const char *bytes, size_t size) {
    text->bytes = array_reserve(text->bytes, &text->capacity, text->size + size + 1, 1);
    if (size) {
        memcpy(text->bytes + text->size, bytes, size);
    }
    text->size += size;
    text->bytes[text->size] = '\0';
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_char(Text *text, char character) {
    text_append(text, &character, 1);
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vformat(format, arguments);
    va_end(arguments);
    text_add(text, string);
    free(string);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

char *text_take(Text *text) {
    char *bytes = text->bytes ? text->bytes : memory_new(1);
    *text = (Text){0};
    return bytes;
}

void text_free(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}

void strings_take(Strings *list, char *string) {
    list->items = array_reserve(list->items, &list->capacity, list->count + 2, sizeof *list->items);
    list->items[list->count++] = string;
    list->items[list->count] = NULL;
}

void strings_add(Strings *list, const char *string) {
    strings_take(list, string_copy(string));
}

bool strings_add_new(Strings *list, const char *string) {
    if (strings_have(list, string)) {
        return false;
    }
    strings_add(list, string);
    return true;
}

void strings_extend(Strings *list, const Strings *more) {
    array_each (string, more) {
        strings_add(list, *string);
    }
}

void strings_remove(Strings *list, size_t index) {
    free(list->items[index]);
    array_remove(list, index);
    list->items[list->count] = NULL;
}

bool strings_have(const Strings *list, const char *string) {
    array_each (item, list) {
        if (string_equal(*item, string)) {
            return true;
        }
    }
    return false;
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(Strings *list) {
    array_sort(list, compare_strings);
}

Strings strings_copy(const Strings *list) {
    Strings copy = {0};
    strings_extend(&copy, list);
    return copy;
}

Strings strings_split(const char *string, const char *separators) {
    Strings parts = {0};
    while (*(string += strspn(string, separators))) {
        size_t size = strcspn(string, separators);
        strings_take(&parts, string_slice(string, size));
        string += size;
    }
    return parts;
}

char *strings_join(const Strings *list, const char *separator) {
    Text out = {0};
    for (size_t i = 0; i < list->count; i++) {
        text_add(&out, i ? separator : "");
        text_add(&out, list->items[i]);
    }
    return text_take(&out);
}

void strings_free(Strings *list) {
    array_each (string, list) {
        free(*string);
    }
    array_free(list);
}
