#include "analysis/passage/instance.h"

#include <limits.h>

#include "analysis/cause/terms.h"
#include "analysis/results/recorded_numbers.h"
#include "base/pattern.h"
#include "program/lexical.h"

enum { MOST_NUMBERS = 32, MOST_RESULTS = 8 };

static const char *spelling_of(PassageInstance *instance, const Code *code) {
    return lexical_spelling(code->source, code_expression_span(code), &instance->arena);
}

static PassageOperand *operand_for(PassageInstance *instance, const Code *term) {
    const char *spelling = spelling_of(instance, term);
    array_each (operand, &instance->operands) {
        if (string_equal(operand->spelling, spelling)) {
            return operand;
        }
    }
    const Code *object = term_object(term);
    PassageOperand operand = {.term = term,
                              .spelling = spelling,
                              .object = object ? spelling_of(instance, object) : NULL,
                              .name = object ? strrchr(spelling, ' ') + 1 : spelling,
                              .first = instance->numbers.count,
                              .count = term_length(term) ? term_length(term) : 1};
    if (!term_keeps_spelling(term)) {
        operand.name = recorded_name(term, &instance->names, &instance->arena);
    }
    for (size_t i = 0; i < operand.count; i++) {
        array_push(&instance->numbers, {0});
    }
    array_push(&instance->operands, operand);
    return array_last(&instance->operands);
}

/* Whether a statement that always runs assigns to the term first, without reading it. */
static bool is_set_first(PassageInstance *instance, const Passage *passage, const Code *term) {
    const Code *first = NULL;
    size_t within_first = 0;
    array_each (other, &passage->terms) {
        if (string_equal(spelling_of(instance, *other), spelling_of(instance, term))) {
            first = first ? first : *other;
            within_first += span_contains(first->parent->span, (*other)->span);
        }
    }
    bool always_runs = false;
    array_each (statement, &passage->statements) {
        always_runs |= first && *statement == first->parent;
    }
    return always_runs && within_first == 1 && term_is_overwritten(first);
}

static void add_result(PassageInstance *instance, const char *spelling) {
    strings_add_new(&instance->results, spelling);
    if (instance->results.count > MOST_RESULTS) {
        strings_remove(&instance->results, 0);
    }
}

static void add_results(PassageInstance *instance, const Passage *passage, const Code *statement) {
    const Decl *function = decl_function(statement->owner);
    array_each (local, &function->children) {
        if (statement->kind == CODE_DECLARATION && span_contains(statement->span, (*local)->name_span) &&
            (type_is_number((*local)->type) || (*local)->type->kind == TYPE_DEPENDENT) &&
            !span_is_empty((*local)->initializer)) {
            add_result(instance, (*local)->name);
        }
    }
    array_each (term, &passage->terms) {
        if (span_contains(statement->span, (*term)->span) && code_is_written(*term)) {
            const PassageOperand *operand = operand_for(instance, *term);
            add_result(instance, operand->object
                                     ? arena_format(&instance->arena, "%s.%s", operand->object, operand->name)
                                     : operand->name);
        }
    }
}

bool instance_add_version(PassageInstance *instance, Passage passage) {
    array_push(&instance->versions, passage);
    array_each (term, &passage.terms) {
        PassageOperand *operand = operand_for(instance, *term);
        operand->moves |= passage_moves(&passage, *term);
        operand->is_read |= !operand->moves && !is_set_first(instance, &passage, *term);
    }
    for (size_t i = 0; instance->versions.count == 1 && !passage.value && i < passage.statements.count; i++) {
        add_results(instance, &passage, passage.statements.items[i]);
    }
    return instance->numbers.count <= MOST_NUMBERS;
}

static const char *with_operands(PassageInstance *instance, const Passage *passage, const Code *code) {
    const char *bytes = code->source->text;
    Span rest = code->span;
    Text text = {0};
    array_each (slot, &passage->terms) {
        const Code *term = *slot;
        if (span_contains(rest, term->span) && !term_keeps_spelling(term)) {
            text_append(&text, bytes + rest.start, term->span.start - rest.start);
            text_add(&text, operand_for(instance, term)->name);
            rest.start = term->span.end;
        }
    }
    text_append(&text, bytes + rest.start, rest.end - rest.start);
    const char *line = lexical_one_line(text_string(&text), &instance->arena);
    text_free(&text);
    return line;
}

const char *instance_statements(PassageInstance *instance, size_t version) {
    const Passage *passage = &instance->versions.items[version];
    const char *text = "";
    array_each (statement, &passage->statements) {
        text = arena_format(&instance->arena, "%s%s ", text, with_operands(instance, passage, *statement));
    }
    return text;
}

const char *instance_result(PassageInstance *instance, size_t version, size_t result) {
    const Passage *passage = &instance->versions.items[version];
    const Code *value = passage->value;
    if (!value) {
        return instance->results.items[result];
    }
    const Type *type = value->converted;
    const char *text = with_operands(instance, passage, value);
    bool is_converted = type_is_number(type) && type->kind != TYPE_ENUM &&
                        !string_equal(type->canonical, value->type->canonical);
    return is_converted ? arena_format(&instance->arena, "(%s)(%s)", type->canonical, text) : text;
}

bool recorded_is_real(const RecordedNumber *number) {
    return string_equal(number->type, "float") || string_equal(number->type, "double");
}

static const char *literal_of(const RecordedNumber *number, Arena *arena) {
    if (recorded_is_real(number)) {
        return recorded_literal(number->real, *number->type == 'f', arena);
    }
    return string_starts(number->type, "unsigned") && (number->whole < 0 || number->whole > INT_MAX)
               ? arena_format(arena, "0x%llx", (unsigned long long)number->whole)
               : arena_format(arena, "%lld", number->whole);
}

/* The project's fix may name a type of <cstdint> too. */
static const char *type_of(PassageInstance *instance, const PassageOperand *operand) {
    const char *seen = instance->numbers.items[operand->first].type,
               *declared = operand->term->type->spelling;
    Strings groups = {0};
    const char *type = !seen ? arena_format(&instance->arena, "decltype(cured_%zu)", operand->first)
                       : declared && pattern_search("\\b(u?int\\d+_t|size_t)\\z", declared, &groups)
                           ? arena_string(&instance->arena, groups.items[1])
                           : seen;
    strings_free(&groups);
    return type;
}

static const char *value_of(PassageInstance *instance, const PassageOperand *operand) {
    Arena *arena = &instance->arena;
    const char *text = "";
    for (size_t i = operand->first; i < operand->first + operand->count; i++) {
        const RecordedNumber *number = &instance->numbers.items[i];
        text = arena_format(arena, "%s%s%s", text, *text ? ", " : "",
                            !operand->is_read ? "0"
                            : number->type    ? literal_of(number, arena)
                                              : arena_format(arena, "cured_%zu", i));
    }
    return term_length(operand->term) ? arena_format(arena, "{%s}", text) : text;
}

/* The variables, or the fields of the object. Those of one type that follow each other share a declaration.
 */
static const char *declare(PassageInstance *instance, const char *object, const char *qualifier,
                           const char **values) {
    Arena *arena = &instance->arena;
    const char *text = "", *last_type = NULL;
    array_each (operand, &instance->operands) {
        if (operand->object != object && !string_equal(operand->object, object)) {
            continue;
        }
        const char *type = type_of(instance, operand), *value = value_of(instance, operand);
        text = string_equal(type, last_type) ? arena_format(arena, "%s, %s", text, operand->name)
                                             : arena_format(arena, "%s%s%s%s %s", text, last_type ? "; " : "",
                                                            qualifier, type, operand->name);
        if (object) {
            *values = arena_format(arena, "%s%s%s", *values, last_type ? ", " : "", value);
        } else if (operand->is_read) {
            text = arena_format(arena, "%s%s = %s", text, term_length(operand->term) ? "[]" : "", value);
        }
        last_type = type;
    }
    return arena_format(arena, "%s%s", text, last_type ? "; " : "");
}

const char *instance_declarations(PassageInstance *instance, const char *qualifier) {
    const char *text = declare(instance, NULL, qualifier, NULL);
    Strings objects = {0};
    array_each (operand, &instance->operands) {
        if (operand->object && !strings_have(&objects, operand->object)) {
            const char *values = "", *fields = declare(instance, operand->object, qualifier, &values);
            text = arena_format(&instance->arena, "%sstruct { %s} %s = {%s}; ", text, fields, operand->object,
                                values);
            strings_add(&objects, operand->object);
        }
    }
    strings_free(&objects);
    return text;
}

void instance_free(PassageInstance *instance) {
    array_each (version, &instance->versions) {
        passage_free(version);
    }
    array_free(&instance->versions);
    array_free(&instance->operands);
    array_free(&instance->numbers);
    strings_free(&instance->results);
    strings_free(&instance->names);
    arena_free(&instance->arena);
}
