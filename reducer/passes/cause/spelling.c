#include "passes/cause/spelling.h"

#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

const Code *value_place(const TracedValue *value) {
    const Code *addressed = term_is_output(value->term) ? code_addressed(value->term) : NULL;
    return addressed ? addressed : value->term;
}

static const char *owned(Arena *arena, char *string) {
    const char *copy = arena_string(arena, string);
    free(string);
    return copy;
}

/* The key of `settings.get("tile_size")`. */
static const char *key_of(const Code *call, Arena *arena) {
    Strings groups = {0};
    const char *text = lexical_spelling(call->source, call->span, arena);
    const char *key =
        call->kind == CODE_CALL && pattern_search("\"-*([A-Za-z][\\w.-]{0,30})\"", text, &groups)
            ? owned(arena, pattern_replace("\\W", groups.items[1], "_"))
            : NULL;
    strings_free(&groups);
    return key;
}

bool value_has_own_name(const TracedValue *value) {
    Arena arena = {0};
    const Code *place = value_place(value);
    bool is_named = (value->variable && !code_container(place)) || key_of(place, &arena);
    arena_free(&arena);
    return is_named;
}

/* The last two words before any arguments: `clip.samples.size()` gives "samples_size", and `header[10]`
 * "header_10". */
static const char *name_from_words(const Code *term, Arena *arena) {
    const char *earlier = NULL, *last = NULL;
    for (size_t at = lexical_index(term->source, term->span.start);
         at < lexical_index(term->source, term->span.end); at = lexical_skip(term->source, at)) {
        if (lexical_is_word(term->source, at) && !lexical_is(term->source, at, "std this")) {
            earlier = last;
            last = lexical_text(term->source, at, arena);
        }
    }
    const Code *index = code_container(term) && term->children.count == 2 ? term->children.items[1] : NULL;
    if (index && index->constant && last && pattern_search("\\A\\d+\\z", index->constant, NULL)) {
        earlier = last;
        last = index->constant;
    }
    const char *joined = earlier ? arena_format(arena, "%s_%s", earlier, last)
                                 : arena_format(arena, "%s_value", last ? last : "the");
    return owned(arena, pattern_replace("_+", joined, "_"));
}

const char *value_long_name(const TracedValue *value, Arena *arena) {
    return name_from_words(value_place(value), arena);
}

const char *value_name(const TracedValue *value, Arena *arena) {
    const Code *place = value_place(value);
    const char *key = value->is_beyond ? key_of(place, arena) : NULL;
    if (key) {
        return key;
    }
    bool is_named = value->variable && !code_container(place) && !decl_is(value->variable, DECL_IS_OPERATOR);
    return is_named ? value->variable->name : name_from_words(place, arena);
}

static const char *without_const(const Type *type, Arena *arena) {
    return owned(arena,
                 pattern_replace(strchr(type->spelling, '*') ? " ?(const|__restrict|&)+$" : "^const | ?&+$",
                                 type->spelling, ""));
}

const char *value_type(const TracedValue *value, Arena *arena) {
    const Code *place = value_place(value);
    const Type *type = place->type;
    if (place == value->term && term_is_output(place)) { /* an address that is handed on */
        return "void *";
    }
    if (type->kind == TYPE_DEPENDENT || type->kind == TYPE_OTHER) {
        bool is_declared =
            value->variable && !code_container(place) && !strstr(value->variable->type->spelling, "auto");
        if (string_equal(value->number_type, "unsigned long")) {
            return "size_t";
        }
        if (!is_declared && value->number && string_starts(value->number, "0x")) {
            return "char *";
        }
        return value->number_type ? value->number_type
               : is_declared      ? without_const(value->variable->type, arena)
                                  : NULL;
    }
    const char *spelling = without_const(type, arena);
    if (string_ends(spelling, "size_type")) {
        return "size_t";
    }
    bool is_standard = pattern_search(
        "^(const )?(std::)?(size_t|ptrdiff_t|u?int\\d+_t|cuda\\w+|CU\\w+) ?\\**$", spelling, NULL);
    return is_standard || strstr(type->canonical, "type-parameter") ? spelling : type->canonical;
}

static const char *enumerator_of(const DeclGraph *graph, const Type *type, const char *number, Arena *arena) {
    const Decl *list = graph_declared(graph, type->declared);
    long long next = 0;
    for (size_t i = 0; list && i < list->children.count; i++, next++) {
        const Decl *item = list->children.items[i];
        Codes given = graph_codes_in(graph, item->source, item->initializer);
        if (given.count && !given.items[0]->constant) {
            break;
        }
        next = given.count ? strtoll(given.items[0]->constant, NULL, 10) : next;
        if (next == strtoll(number, NULL, 10)) {
            return lexical_has(list->source, (Span){list->whole.start, list->body.start}, "class struct")
                       ? arena_format(arena, "%s::%s", type->canonical, item->name)
                   : list->scope ? item->qualified
                                 : item->name;
        }
    }
    return arena_format(arena, "%s(%s)", type->canonical, number);
}

const char *value_literal(const DeclGraph *graph, const TracedValue *value, Arena *arena) {
    const Type *type = value->term->type;
    const char *number = value->number;
    if (!number || string_starts(number, "0x")) {
        return NULL;
    }
    if (type->kind == TYPE_BOOL || string_equal(value->number_type, "bool")) {
        return string_equal(number, "0") ? "false" : "true";
    }
    if (type->kind == TYPE_ENUM) {
        return enumerator_of(graph, type, number, arena);
    }
    if (strpbrk(number, ".e")) { /* the fewest digits that give it again */
        bool is_single = string_equal(type->canonical, "float") || string_equal(value->number_type, "float");
        double exact = strtod(number, NULL);
        for (int digits = 1;; digits++) {
            const char *shorter = arena_format(arena, "%.*g", digits, exact);
            if (is_single ? strtof(shorter, NULL) == (float)exact : strtod(shorter, NULL) == exact) {
                return shorter;
            }
        }
    }
    return number[0] != '-' && strtoull(number, NULL, 10) > INT64_MAX ? arena_format(arena, "%su", number)
                                                                      : number;
}

const char *literal_for(const Code *code, const char *type, const char *literal, Arena *arena) {
    bool is_assigned = code->parent && code->parent->kind == CODE_ASSIGNMENT;
    bool has_it = string_equal(type, "bool") || (string_equal(type, "int") && *literal != '-');
    return has_it || is_assigned ? literal : arena_format(arena, "(%s)%s", type, literal);
}

Declarator declarator_of(const char *type, Arena *arena) {
    size_t size = string_ends(type, "]") ? strcspn(type, "[") : strlen(type);
    return (Declarator){arena_format(arena, "%.*s%s", (int)size, type, type[size - 1] == '*' ? "" : " "),
                        type + size};
}

uint64_t extent_of_call(const Failure *failure) {
    uint64_t row = 1, rows = 1;
    array_each (value, &failure->values) {
        uint64_t number = strtoull(strchr(*value, '=') ? strchr(*value, '=') + 1 : "", NULL, 10);
        if (pattern_search("(?i)^[\\w.]*(count|size|bytes|pitch|width)\\w*=", *value, NULL)) {
            row = number > row ? number : row;
        } else if (pattern_search("(?i)^[\\w.]*height=", *value, NULL)) {
            rows = number > rows ? number : rows;
        }
    }
    return row * rows;
}
