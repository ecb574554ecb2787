#include "intake/snapshot/literals.h"

#include "base/pattern.h"
#include "intake/snapshot/source/kernel_literals.h"

static ValueKind kind_of(const ReplayElement *element) {
    if (element->kind == ELEMENT_FLOAT) {
        return number_has_literal(element->bits, element->size, VALUE_FLOAT) ? VALUE_FLOAT : VALUE_UNSIGNED;
    }
    return element->kind == ELEMENT_SIGNED ? VALUE_SIGNED : VALUE_UNSIGNED;
}

const char *literal_type(const ReplayElement *element) {
    return number_type(element->size, kind_of(element));
}

void literal_add(Text *text, const ReplayElement *element) {
    Arena arena = {0};
    text_add(text, number_literal(element->bits, element->size, kind_of(element), &arena));
    arena_free(&arena);
}

void literals_add_includes(Text *text, const char *code) {
    text_add(text, strstr(code, "FLT_MAX") || strstr(code, "DBL_MAX") ? "#include <cfloat>\n" : "");
    text_add(text, pattern_search("\\b(INT|LLONG)_M", code, NULL) ? "#include <climits>\n" : "");
    text_add(text, strstr(code, "NAN") || strstr(code, "INFINITY") ? "#include <cmath>\n" : "");
}
