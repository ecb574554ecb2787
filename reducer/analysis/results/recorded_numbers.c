#include "analysis/results/recorded_numbers.h"

#include <ctype.h>
#include <math.h>

#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* With its brackets. */
enum { MOST_INDEX_TOKENS = 5 };

const char *recorded_name(const Code *term, Strings *taken, Arena *arena) {
    const Source *source = term->source;
    const char *name = "";
    Span callee = term->kind == CODE_CALL ? code_name_span(term) : (Span){0},
         words = span_is_empty(callee) ? term->span : callee;
    const Code *container = code_container(term);
    bool is_long = container && lexical_count(source, term->span) >
                                    lexical_count(source, container->span) + MOST_INDEX_TOKENS;
    words = is_long ? container->span : words;
    for (size_t at = lexical_index(source, words.start); at < lexical_index(source, words.end); at++) {
        const char *word = lexical_text(source, at, arena);
        bool is_index = *name && isdigit((unsigned char)*word) && !strchr(word, '.');
        if (lexical_is_word(source, at) || is_index) {
            name = arena_format(arena, "%s%s%s", name, *name ? "_" : "", word);
        }
    }
    name = arena_format(arena, "%s%s", name, is_long ? "_element" : span_is_empty(callee) ? "" : "_result");
    name += strspn(name, "_");
    while (lexical_mentions(source, name) || strings_have(taken, name)) {
        name = arena_format(arena, "%s_", name);
    }
    strings_add(taken, name);
    return name;
}

const char *recorded_literal(double value, bool is_float, Arena *arena) {
    if (!isfinite(value)) {
        return isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    }
    const char *digits = NULL;
    value = is_float ? (float)value : value;
    for (int count = 1; !digits || (is_float ? strtof(digits, NULL) : strtod(digits, NULL)) != value ||
                        (strstr(digits, "e+0") && count < 7);
         count++) {
        digits = arena_format(arena, "%.*g", count, value);
    }
    return arena_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".", is_float ? "f" : "");
}

bool recorded_differ_grossly(double one, double other) {
    return isfinite(one) && isfinite(other) ? fabs(one - other) > 0.02 * fmax(fabs(one), fabs(other))
                                            : one != other && !(isnan(one) && isnan(other));
}
