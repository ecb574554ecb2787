#include "intake/snapshot/source/kernel_literals.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct {
    size_t size;
    ValueKind kind;
    uint64_t bits;
    const char *name;
} extremes[] = {
    {4, VALUE_SIGNED, 0x7fffffff, "INT_MAX"},
    {4, VALUE_SIGNED, 0x80000000, "INT_MIN"},
    {8, VALUE_SIGNED, 0x7fffffffffffffff, "LLONG_MAX"},
    {8, VALUE_SIGNED, 0x8000000000000000, "LLONG_MIN"},
    {4, VALUE_UNSIGNED, 0xffffffff, "0xFFFFFFFF"},
    {8, VALUE_UNSIGNED, 0xffffffffffffffff, "0xFFFFFFFFFFFFFFFF"},
    {4, VALUE_FLOAT, 0x7f800000, "INFINITY"},
    {4, VALUE_FLOAT, 0xff800000, "-INFINITY"},
    {4, VALUE_FLOAT, 0x7fc00000, "NAN"},
    {4, VALUE_FLOAT, 0x7fffffff, "NAN"}, /* the one that a GPU's arithmetic gives */
    {4, VALUE_FLOAT, 0xffc00000, "-NAN"},
    {4, VALUE_FLOAT, 0x7f7fffff, "FLT_MAX"},
    {4, VALUE_FLOAT, 0xff7fffff, "-FLT_MAX"},
    {8, VALUE_FLOAT, 0x7ff0000000000000, "INFINITY"},
    {8, VALUE_FLOAT, 0xfff0000000000000, "-INFINITY"},
    {8, VALUE_FLOAT, 0x7ff8000000000000, "NAN"},
    {8, VALUE_FLOAT, 0xfff8000000000000, "-NAN"},
    {8, VALUE_FLOAT, 0x7fefffffffffffff, "DBL_MAX"},
    {8, VALUE_FLOAT, 0xffefffffffffffff, "-DBL_MAX"},
};

static const char *extreme_name(uint64_t bits, size_t size, ValueKind kind) {
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        if (extremes[i].size == size && extremes[i].kind == kind && extremes[i].bits == bits) {
            return extremes[i].name;
        }
    }
    return NULL;
}

static double float_value(uint64_t bits, size_t size) {
    float single;
    double value;
    memcpy(&single, &bits, sizeof single);
    memcpy(&value, &bits, sizeof value);
    return size == sizeof single ? single : value;
}

bool number_has_literal(uint64_t bits, size_t size, ValueKind kind) {
    return kind != VALUE_FLOAT ||
           (size >= sizeof(float) && (extreme_name(bits, size, kind) || !isnan(float_value(bits, size))));
}

static const char *float_literal(double value, size_t size, Arena *arena) {
    enum { DIGITS_OF_DOUBLE = 17, PLAIN_DIGITS = 6 };
    if (isnan(value)) {
        return "NAN";
    }
    const char *text = NULL;
    for (int digits = PLAIN_DIGITS; digits <= DIGITS_OF_DOUBLE; digits++) {
        text = arena_format(arena, "%.*g", digits, value);
        if (size == sizeof(float) ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value) {
            break;
        }
    }
    return arena_format(arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0",
                        size == sizeof(float) ? "f" : "");
}

const char *number_literal(uint64_t bits, size_t size, ValueKind kind, Arena *arena) {
    const char *name = extreme_name(bits, size, kind);
    if (name) {
        return name;
    }
    if (kind == VALUE_FLOAT) {
        return float_literal(float_value(bits, size), size, arena);
    }
    unsigned unused = (unsigned)(64 - 8 * size);
    return kind == VALUE_UNSIGNED ? arena_format(arena, bits > UINT32_MAX ? "0x%" PRIx64 : "%" PRIu64, bits)
                                  : arena_format(arena, "%" PRId64, (int64_t)(bits << unused) >> unused);
}

const char *number_type(size_t size, ValueKind kind) {
    if (kind == VALUE_FLOAT) {
        return size == sizeof(float) ? "float" : "double";
    }
    static const char *const names[][2] = {{"signed char", "unsigned char"},
                                           {"short", "unsigned short"},
                                           {"int", "unsigned int"},
                                           {"long", "unsigned long"}};
    return names[__builtin_ctzll(size)][kind == VALUE_UNSIGNED];
}

const char *pointee_type(const char *pointer, Arena *arena) {
    char *type = arena_copy(arena, pointer, strlen(pointer) - 1);
    while (string_ends(type, " const") || string_ends(type, " volatile")) {
        *strrchr(type, ' ') = 0;
    }
    return type;
}

uint64_t part_bits(const ValuePart *part, const Text *bytes) {
    uint64_t bits = 0;
    if (part->size <= sizeof bits && part->offset + part->size <= bytes->size) {
        memcpy(&bits, bytes->bytes + part->offset, part->size);
    }
    return bits;
}

const char *part_number(const ValuePart *part, uint64_t bits, Arena *arena) {
    return part->kind == VALUE_ENUM ? arena_format(arena, "(%s)%llu", part->type, (unsigned long long)bits)
           : string_equal(part->type, "bool") ? (bits ? "true" : "false")
                                              : number_literal(bits, part->size, part->kind, arena);
}

const char *part_field(const ValuePart *part, Arena *arena) {
    const char *field = strrchr(part->path, '.') + 1;
    return arena_copy(arena, field, strcspn(field, "["));
}
