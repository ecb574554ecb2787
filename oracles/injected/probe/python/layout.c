/* The numbers are offsetof() in each release's own headers; scripts/python-layout.sh prints a row. The line
 * tables are described in CPython's Objects/lnotab_notes.txt and InternalDocs/code_objects.md. */
#include "layout.h"

static const PythonLayout layouts[] = {
    {"3.8.", false, LINES_3_8, {24, -1}, {24, 32, 104, 0}, {40, 104, 112, 120, 0, 0}, {48, 72, 2}},
    {"3.9.", false, LINES_3_8, {24, -1}, {24, 32, 104, 0}, {40, 104, 112, 120, 0, 0}, {48, 72, 2}},
    {"3.10.", false, LINES_3_10, {24, -1}, {24, 32, 96, 0}, {40, 104, 112, 120, 0, 0}, {48, 72, 2}},
    {"3.11.", false, LINES_3_11, {56, 8}, {48, 32, 56, 0}, {72, 112, 128, 136, 184, 0}, {48, 72, 2}},
    {"3.12.", false, LINES_3_11, {56, 0}, {8, 0, 56, 0}, {68, 112, 128, 136, 192, 0}, {40, 56, 2}},
    {"3.13.", false, LINES_3_11, {72, -1}, {8, 0, 56, 0}, {68, 112, 128, 136, 200, 0}, {40, 56, 2}},
    {"3.13.", true, LINES_3_11, {72, -1}, {8, 0, 56, 0}, {84, 128, 144, 152, 216, 0}, {56, 72, 2}},
    {"3.14.", false, LINES_3_11, {72, -1}, {8, 0, 56, 0}, {68, 112, 128, 136, 208, 0}, {40, 56, 2}},
    {"3.14.", true, LINES_3_11, {72, -1}, {8, 0, 56, 72}, {84, 128, 144, 152, 232, 224}, {56, 72, 8}},
    {"3.15.", false, LINES_3_11, {72, -1}, {8, 0, 56, 0}, {68, 112, 128, 136, 208, 0}, {40, 56, 2}},
};

/* A layout may still change after an alpha or a beta. */
const PythonLayout *python_layout(const char *version) {
    char stage = version[strspn(version, "0123456789.")];
    if (stage == 'a' || stage == 'b') {
        return NULL;
    }
    bool is_free_threaded = strstr(version, "free-threading") != NULL;
    for (size_t index = 0; index < sizeof layouts / sizeof *layouts; index++) {
        if (bytes_start_with(bytes_of(version), layouts[index].release) &&
            layouts[index].is_free_threaded == is_free_threaded) {
            return &layouts[index];
        }
    }
    return NULL;
}

int python_header_size(const PythonLayout *layout) {
    return layout->is_free_threaded ? 32 : 16;
}

/* Pairs of a step in the code and a step in the lines. Since 3.10 the line's step comes first. */
static int64_t line_in_pairs(LineFormat format, Bytes table, int64_t line, int64_t offset) {
    enum { NO_LINE = -128 };
    for (size_t at = 0; at + 1 < table.size; at += 2) {
        int step = (int)bytes_number(table, at + 1, 1);
        step -= step > INT8_MAX ? 256 : 0;
        offset -= (int64_t)bytes_number(table, at, 1);
        if (format == LINES_3_8 && offset < 0) {
            break;
        }
        bool has_line = format == LINES_3_8 || step != NO_LINE;
        line += has_line ? step : 0;
        if (offset < 0) {
            return has_line ? line : 0;
        }
    }
    return line;
}

static int64_t signed_varint(Bytes table, size_t at) {
    enum { MORE = 64, BITS = 6 };
    uint64_t value = 0, byte = MORE;
    for (unsigned shift = 0; byte & MORE && shift < 32; shift += BITS) {
        byte = bytes_number(table, at++, 1);
        value |= (byte & (MORE - 1)) << shift;
    }
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only the first byte of an entry has its top bit set. It holds the entry's form and length. */
static int64_t line_in_locations(Bytes table, int64_t line, int64_t offset) {
    enum { FIRST = 128, SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LOCATION = 15 };
    for (size_t at = 0; at < table.size; at++) {
        int byte = (unsigned char)table.data[at], form = byte >> 3 & 15;
        if (!(byte & FIRST)) {
            continue;
        }
        if (form == NO_COLUMNS || form == LONG_FORM) {
            line += signed_varint(table, at + 1);
        } else if (form > SAME_LINE && form < NO_COLUMNS) {
            line += form - SAME_LINE;
        }
        offset -= (int64_t)2 * ((byte & 7) + 1);
        if (offset < 0) {
            return form == NO_LOCATION ? 0 : line;
        }
    }
    return 0;
}

int python_line_at(LineFormat format, Bytes table, int first_line, int64_t offset) {
    int64_t line = format == LINES_3_11 ? line_in_locations(table, first_line, offset)
                                        : line_in_pairs(format, table, first_line, offset);
    return offset >= 0 && line > 0 && line <= INT32_MAX ? (int)line : 0;
}
