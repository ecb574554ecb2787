#include "intake/snapshot/literals.h"

#include <inttypes.h>
#include <math.h>

static bool is_real(const ReplayElement *element) {
    return element->kind == ELEMENT_FLOAT && element->size >= sizeof(float);
}

const char *literal_type(const ReplayElement *element) {
    static const char *const with_sign[] = {[1] = "signed char", [2] = "short", [4] = "int", [8] = "long"};
    static const char *const without[] = {
        [1] = "unsigned char", [2] = "unsigned short", [4] = "unsigned", [8] = "unsigned long"};
    if (is_real(element)) {
        return element->size == sizeof(float) ? "float" : "double";
    }
    return (element->kind == ELEMENT_SIGNED ? with_sign : without)[element->size];
}

/* With the fewest digits that give the same bits. */
static void add_real(Text *text, const ReplayElement *element) {
    enum { FEW_DIGITS = 6, MOST_DIGITS = 17 };
    float narrow;
    double value;
    memcpy(&narrow, &element->bits, sizeof narrow);
    memcpy(&value, &element->bits, sizeof value);
    value = element->size == sizeof narrow ? narrow : value;
    char *digits = string_copy(isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY");
    for (int count = FEW_DIGITS; isfinite(value) && count <= MOST_DIGITS; count++) {
        string_set(&digits, string_format("%.*g", count, value));
        double read = strtod(digits, NULL);
        if (element->size == sizeof narrow ? (float)read == narrow : read == value) {
            break;
        }
    }
    text_add(text, digits);
    free(digits);
}

void literal_add(Text *text, const ReplayElement *element) {
    unsigned unused = 64 - 8 * element->size;
    if (is_real(element)) {
        add_real(text, element);
    } else if (element->kind == ELEMENT_SIGNED) {
        int64_t value = (int64_t)(element->bits << unused) >> unused;
        text_format(text, value == INT64_MIN ? "%" PRId64 " - 1" : "%" PRId64, value + (value == INT64_MIN));
    } else {
        text_format(text,
                    element->bits > UINT32_MAX || element->kind == ELEMENT_FLOAT ? "0x%" PRIx64 : "%" PRIu64,
                    element->bits);
    }
}

bool literals_need_cmath(const char *code) {
    return strstr(code, "NAN") || strstr(code, "INFINITY");
}
