/* A view of bytes that nobody vouches for. No read leaves it: what lies outside is empty, or 0. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct Bytes {
    const char *data;
    size_t size;
} Bytes;

static inline Bytes bytes_of(const char *text) {
    return (Bytes){text, strlen(text)};
}

/* Empty unless all of it lies inside. */
static inline Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size) {
    bool inside = size > 0 && offset <= bytes.size && size <= bytes.size - offset;
    return inside ? (Bytes){bytes.data + offset, size} : (Bytes){"", 0};
}

static inline Bytes bytes_from(Bytes bytes, uint64_t offset) {
    return bytes_slice(bytes, offset, offset < bytes.size ? bytes.size - offset : 0);
}

/* A little-endian number of `width` bytes. */
static inline uint64_t bytes_number(Bytes bytes, uint64_t offset, size_t width) {
    Bytes digits = bytes_slice(bytes, offset, width);
    uint64_t number = 0;
    for (size_t index = digits.size; index > 0; index--) {
        number = number << 8 | (unsigned char)digits.data[index - 1];
    }
    return number;
}

/* Up to the first `end` byte, or all of them. */
static inline Bytes bytes_until(Bytes bytes, char end) {
    const char *found = bytes.size ? memchr(bytes.data, end, bytes.size) : NULL;
    return found ? (Bytes){bytes.data, (size_t)(found - bytes.data)} : bytes;
}

static inline bool bytes_start_with(Bytes bytes, const char *text) {
    size_t length = strlen(text);
    return length == 0 || (bytes.size >= length && memcmp(bytes.data, text, length) == 0);
}

static inline bool bytes_equal(Bytes bytes, const char *text) {
    return bytes.size == strlen(text) && bytes_start_with(bytes, text);
}
