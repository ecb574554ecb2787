/* The assertion's own text is part of its message, so a copy of its condition goes before it. */
#include "analysis/text/comparisons.h"

#include "analysis/text/wraps.h"
#include "program/lexical.h"

#define COMPARISONS "< <= > >= == !="

typedef struct ConditionCopy {
    const Source *source;
    Arena arena;
    unsigned comparisons;
} ConditionCopy;

/* The first of the spellings outside brackets; `end` if there is none. */
static size_t find_outside(const Source *source, size_t at, size_t end, const char *spellings) {
    while (at < end && !lexical_is(source, at, spellings)) {
        bool is_cast =
            lexical_is(source, at, "static_cast reinterpret_cast") && lexical_is(source, at + 1, "<");
        at = is_cast ? lexical_skip_angles(source, at + 1) : lexical_skip(source, at);
    }
    return at < end ? at : end;
}

static const char *text_of(ConditionCopy *copy, size_t first, size_t end) {
    return lexical_spelling(copy->source, lexical_span(copy->source, first, end), &copy->arena);
}

/* Of `a < b || report()` only the first part counts. */
static const char *telling_form(ConditionCopy *copy, size_t first, size_t end) {
    const Source *source = copy->source;
    if (lexical_is(source, first, "(") && lexical_skip(source, first) == end) {
        return telling_form(copy, first + 1, end - 1);
    }
    size_t either = find_outside(source, first, end, "||"), both = find_outside(source, first, end, "&&"),
           sign = find_outside(source, first, end, COMPARISONS);
    if (find_outside(source, first, end, "? & | ^") < end ||
        (either < end && lexical_has(source, lexical_span(source, either, end), COMPARISONS))) {
        return arena_format(&copy->arena, "(%s)", text_of(copy, first, end));
    }
    if (either < end) {
        return telling_form(copy, first, either);
    }
    if (both < end) {
        const char *left = telling_form(copy, first, both);
        return arena_format(&copy->arena, "%s && %s", left, telling_form(copy, both + 1, end));
    }
    if (sign == end || find_outside(source, sign + 1, end, COMPARISONS) < end) {
        return arena_format(&copy->arena, "(%s)", text_of(copy, first, end));
    }
    return arena_format(&copy->arena,
                        "(%s || (printf(\"" COMPARISON_TOLD
                        "%u %%.17g %%.17g\\n\", (double)(%s), (double)(%s)), 0))",
                        text_of(copy, first, end), copy->comparisons++, text_of(copy, first, sign),
                        text_of(copy, sign + 1, end));
}

static bool is_assertion(const Source *source, size_t at, Place first, uint32_t last_line) {
    Span span = lexical_token(source, at)->span;
    char *name =
        lexical_is(source, at + 1, "(") && lexical_is_word(source, at) ? source_slice(source, span) : NULL;
    bool is = name && strcasestr(name, "assert") && !lexical_token(source, at)->in_directive &&
              !string_equal(name, "static_assert") && lexical_is(source, lexical_skip(source, at + 1), ";") &&
              source_came_from(source, span, first.path, first.line, last_line);
    free(name);
    return is;
}

static void wrap_assertion(ConditionCopy *copy, size_t name, Wraps *wraps) {
    const Source *source = copy->source;
    size_t close = lexical_closing(source, name + 1), end = find_outside(source, name + 2, close, ",");
    bool acts = lexical_has(source, lexical_span(source, name + 2, end),
                            "++ -- = += -= atomicAdd atomicCAS atomicExch");
    copy->comparisons = 0;
    const char *condition = acts || end == name + 2 ? NULL : telling_form(copy, name + 2, end);
    if (copy->comparisons) {
        wraps_add(wraps, source, lexical_span(source, name, close + 2),
                  arena_format(&copy->arena, "{ (void)(%s); ", condition), " }");
    }
}

const Program *comparisons_watch(const Program *program, Place first, uint32_t last_line) {
    ConditionCopy copy = {0};
    Wraps wraps = {0};
    array_each (slot, &program->sources) {
        const Source *source = copy.source = *slot;
        bool may_hold = source->kind == SOURCE_CODE &&
                        source_came_from(source, span_of_file(source), first.path, first.line, last_line);
        for (size_t at = 0; may_hold && lexical_token(source, at); at++) {
            if (is_assertion(source, at, first, last_line)) {
                wrap_assertion(&copy, at, &wraps);
            }
        }
    }
    const Program *watched = wraps.count ? wraps_apply(program, &wraps, "#include <stdio.h>\n") : NULL;
    array_free(&wraps);
    arena_free(&copy.arena);
    return watched;
}

bool comparisons_are_watched(const Program *program) {
    array_each (slot, &program->sources) {
        if ((*slot)->kind == SOURCE_CODE && strstr((*slot)->text, COMPARISON_TOLD)) {
            return true;
        }
    }
    return false;
}
