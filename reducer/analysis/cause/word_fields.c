#include "analysis/cause/word_fields.h"

#include <math.h>

#include "base/pattern.h"
#include "program/lexical.h"

NeededWord needed_word_from(const char *text) {
    char *at = NULL;
    NeededWord word = {.offset = strtoull(text, &at, 10)};
    word.size = (unsigned)strtoul(at, &at, 10);
    word.bits = strtoull(at, &at, 10);
    word.is_blamed = strtol(at, &at, 10);
    word.owner = at + strspn(at, " ");
    return word;
}

const char *needed_word_type(NeededWord word) {
    return word.size == 1 ? "char" : word.size == 2 ? "short" : word.size == 4 ? "int" : "long";
}

/* 1 for what is no array, and 0 for one of several dimensions. */
static unsigned length_of(const Type *type) {
    const char *open = type->kind == TYPE_ARRAY ? strchr(type->canonical, '[') : NULL;
    return !open ? 1 : strchr(open + 1, '[') ? 0 : (unsigned)strtoul(open + 1, NULL, 10);
}

static bool is_pointer(const Decl *field) {
    return field->type->kind == TYPE_POINTER ||
           (field->type->kind == TYPE_ARRAY && strstr(field->type->canonical, "*["));
}

static bool is_plain_value(const Decl *field) {
    return is_pointer(field) || type_is_number(field->type) ||
           pattern_search("\\A((un)?signed |long )*(bool|char|short|int|long|float|double)\\[",
                          field->type->canonical, NULL);
}

/* In a template, it follows from the fields before, if all are numbers or pointers. */
static uint32_t offset_of(const Decl *class, const Decl *field) {
    bool is_plain =
        !class->bases.count && !lexical_has(class->source, class->whole, "virtual union alignas __align__");
    uint32_t end = 0;
    for (size_t i = 0; field->offset == OFFSET_UNKNOWN && is_plain && i < class->children.count; i++) {
        const Decl *other = class->children.items[i];
        if (other->kind != DECL_FIELD) {
            continue;
        }
        is_plain = other->size;
        uint32_t start = is_plain ? (end + other->size - 1) / other->size * other->size : OFFSET_UNKNOWN;
        if (other == field) {
            return start;
        }
        end = start + other->size;
    }
    return field->offset;
}

/* A single base class without virtual functions comes first. */
static WordPlace named_place(const DeclGraph *graph, NeededWord word, const char *object, const Decl *class,
                             unsigned depth, Arena *arena) {
    if (!class || class->kind != DECL_CLASS || depth > MOST_LINKS) {
        return (WordPlace){0};
    }
    array_each (slot, &class->children) {
        const Decl *field = *slot;
        unsigned length = field->kind == DECL_FIELD ? length_of(field->type) : 0;
        unsigned long long within = length ? word.offset - offset_of(class, field) : 0;
        if (!length || within >= field->size || !decl_is(field, DECL_IS_PUBLIC) || field->type->is_const) {
            continue;
        }
        unsigned size = field->size / length;
        NeededWord inner = {.offset = within % size, .size = word.size};
        const char *path = field->type->kind == TYPE_ARRAY
                               ? arena_format(arena, "%s.%s[%llu]", object, field->name, within / size)
                               : arena_format(arena, "%s.%s", object, field->name);
        WordPlace place = !is_plain_value(field)
                              ? named_place(graph, inner, path, graph_declared(graph, field->type->declared),
                                            depth + 1, arena)
                          : !inner.offset && size == word.size ? (WordPlace){path, field}
                                                               : (WordPlace){0};
        if (place.field) {
            return place;
        }
    }
    bool has_first_base =
        class->base_classes.count == 1 && !lexical_has(class->source, class->whole, "virtual");
    return has_first_base ? named_place(graph, word, object, class->base_classes.items[0], depth + 1, arena)
                          : (WordPlace){0};
}

WordPlace word_place(const DeclGraph *graph, NeededWord word, const char *object, const Decl *class,
                     Arena *arena) {
    WordPlace place = named_place(graph, word, object, class, 0, arena);
    return place.field ? place
                       : (WordPlace){arena_format(arena, "((unsigned %s *)&%s)[%llu]", needed_word_type(word),
                                                  object, word.offset / word.size),
                                     NULL};
}

WordPlace pointer_place(const DeclGraph *graph, uint64_t offset, const char *object, const Decl *class,
                        Arena *arena) {
    WordPlace place =
        named_place(graph, (NeededWord){.offset = offset, .size = sizeof(void *)}, object, class, 0, arena);
    return place.field && is_pointer(place.field)
               ? place
               : (WordPlace){
                     arena_format(arena, "((void **)&%s)[%zu]", object, (size_t)offset / sizeof(void *)),
                     NULL};
}

bool word_points_to_host(NeededWord word, WordPlace place) {
    enum { LOWEST_BIT = 40, HIGHEST_BIT = 48 };
    return place.field && place.field->type->kind == TYPE_POINTER && word.bits >> LOWEST_BIT &&
           !(word.bits >> HIGHEST_BIT);
}

const char *needed_word_number(NeededWord word, WordReading reading, Arena *arena) {
    unsigned spare = 64 - 8 * word.size;
    if (reading != READ_AS_REAL) {
        return reading == READ_AS_UNSIGNED
                   ? arena_format(arena, "%llu", word.bits)
                   : arena_format(arena, "%lld", (long long)(word.bits << spare) >> spare);
    }
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } real = {word.bits};
    double value = word.size == sizeof(float) ? real.narrow : real.wide;
    return word.size >= sizeof(float) && isfinite(value) ? arena_format(arena, "%.17g", value) : NULL;
}

/* NULL if it has none. */
static const char *literal_of(NeededWord word, const Type *type, Arena *arena) {
    const char *name = type->canonical;
    if (strchr(name, '*') || type->kind == TYPE_ENUM) {
        return type->kind == TYPE_ARRAY
                   ? NULL
                   : arena_format(arena, "(%s)%s", name, needed_word_number(word, READ_AS_SIGNED, arena));
    }
    if (!string_starts(name, "float") && !string_starts(name, "double")) {
        return needed_word_number(word, strstr(name, "unsigned") ? READ_AS_UNSIGNED : READ_AS_SIGNED, arena);
    }
    const char *number = needed_word_number(word, READ_AS_REAL, arena);
    return number && word.size == sizeof(float) ? arena_format(arena, "%.9g", strtod(number, NULL)) : number;
}

const char *needed_word_statement(NeededWord word, WordPlace place, Arena *arena) {
    if (word_points_to_host(word, place)) {
        return arena_format(arena, "%s = (%s)malloc(1024);\n", place.path, place.field->type->canonical);
    }
    const char *literal =
        place.field ? literal_of(word, place.field->type, arena) : arena_format(arena, "%llu", word.bits);
    return literal ? arena_format(arena, "%s = %s;\n", place.path, literal)
                   : arena_format(arena, "*(unsigned %s *)&%s = %llu;\n",
                                  word.size == sizeof(int) ? "int" : "long", place.path, word.bits);
}

bool parameter_has_twin(const DeclGraph *graph, const Decl *parameter) {
    const Decl *class =
        parameter->type->kind == TYPE_CLASS ? graph_declared(graph, parameter->type->declared) : NULL;
    bool has = false;
    array_each (other, &parameter->parent->parameters) {
        has |= class && *other != parameter && (*other)->type->kind == TYPE_CLASS &&
               graph_declared(graph, (*other)->type->declared) == class;
    }
    return has;
}
