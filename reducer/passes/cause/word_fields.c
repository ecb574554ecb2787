#include "passes/cause/word_fields.h"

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

/* 0 if it is not known. */
static unsigned size_of_field(const Decl *field) {
    const char *name = field->type->canonical;
    if (field->type->is_reference ||
        lexical_has(field->source, field->whole, ": alignas __align__ __attribute__")) {
        return 0;
    }
    switch (field->type->kind) {
    case TYPE_BOOL:
        return 1;
    case TYPE_POINTER:
        return 8;
    case TYPE_FLOAT:
        return string_equal(name, "float") ? 4 : string_equal(name, "double") ? 8 : 0;
    case TYPE_INTEGER:
        return string_ends(name, "char")    ? 1
               : string_ends(name, "short") ? 2
               : string_ends(name, "long")  ? 8
               : string_ends(name, "int")   ? 4
                                            : 0;
    default:
        return 0;
    }
}

static const Decl *field_of(NeededWord word, const Decl *class) {
    unsigned long long offset = 0;
    if (class->bases.count || lexical_has(class->source, class->whole, "union virtual packed")) {
        return NULL;
    }
    array_each (slot, &class->children) {
        const Decl *field = *slot;
        unsigned size = field->kind == DECL_FIELD ? size_of_field(field) : 1;
        if (!size) {
            return NULL;
        }
        offset = (offset + size - 1) / size * size;
        if (field->kind == DECL_FIELD && offset == word.offset && size == word.size) {
            return decl_is(field, DECL_IS_PUBLIC) && !field->type->is_const ? field : NULL;
        }
        offset += field->kind == DECL_FIELD ? size : 0;
    }
    return NULL;
}

const char *needed_word_statement(NeededWord word, const char *object, const Decl *class, Arena *arena) {
    const Decl *field = field_of(word, class);
    if (field && (field->type->kind == TYPE_INTEGER || field->type->kind == TYPE_BOOL)) {
        unsigned spare = 64 - 8 * word.size;
        return strstr(field->type->canonical, "unsigned")
                   ? arena_format(arena, "%s.%s = %llu;\n", object, field->name, word.bits)
                   : arena_format(arena, "%s.%s = %lld;\n", object, field->name,
                                  (long long)(word.bits << spare) >> spare);
    }
    const char *type = word.size == 1 ? "char" : word.size == 2 ? "short" : word.size == 4 ? "int" : "long";
    return arena_format(arena, "((unsigned %s *)&%s)[%llu] = %llu;\n", type, object, word.offset / word.size,
                        word.bits);
}

const char *pointer_field_at(uint64_t offset, const char *object, const Decl *class, Arena *arena) {
    const Decl *field = field_of((NeededWord){.offset = offset, .size = sizeof(void *)}, class);
    return field && field->type->kind == TYPE_POINTER
               ? arena_format(arena, "%s.%s", object, field->name)
               : arena_format(arena, "((void **)&%s)[%zu]", object, (size_t)offset / sizeof(void *));
}
