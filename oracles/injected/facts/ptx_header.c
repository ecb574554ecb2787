/* Reads .version and .target, which the PTX grammar puts before everything else. */
#include "ptx_header.h"

#include <ctype.h>

static Bytes skip_space_and_comments(Bytes text) {
    while (text.size > 0) {
        size_t length = 1;
        if (bytes_start_with(text, "//")) {
            length = bytes_until(text, '\n').size;
        } else if (bytes_start_with(text, "/*")) {
            const char *end = memmem(text.data + 2, text.size - 2, "*/", 2);
            length = end ? (size_t)(end + 2 - text.data) : text.size;
        } else if (!isspace((unsigned char)text.data[0])) {
            break;
        }
        text = bytes_from(text, length);
    }
    return text;
}

static Bytes take_word(Bytes *text) {
    Bytes rest = skip_space_and_comments(*text);
    size_t length = 0;
    while (length < rest.size && (isalnum((unsigned char)rest.data[length]) || rest.data[length] == '_' ||
                                  rest.data[length] == '.')) {
        length++;
    }
    *text = bytes_from(rest, length);
    return bytes_slice(rest, 0, length);
}

static unsigned leading_number(Bytes word) {
    unsigned number = 0;
    for (size_t at = 0; at < word.size && at < 6 && isdigit((unsigned char)word.data[at]); at++) {
        number = number * 10 + (unsigned)(word.data[at] - '0');
    }
    return number;
}

bool ptx_header_read(Bytes text, PtxHeader *header) {
    *header = (PtxHeader){0};
    if (!bytes_equal(take_word(&text), ".version")) {
        return false;
    }
    Bytes version = take_word(&text);
    header->major = leading_number(version);
    header->minor = leading_number(bytes_from(version, bytes_until(version, '.').size + 1));
    if (bytes_equal(take_word(&text), ".target")) {
        header->target_word = take_word(&text);
        target_parse(header->target_word.data, header->target_word.size, &header->target);
    }
    return true;
}
