#include "analysis/repair/instance.h"

#include <limits.h>

#include "analysis/cause/terms.h"
#include "analysis/repair/tweak.h"
#include "analysis/results/recorded_numbers.h"
#include "analysis/text/wraps.h"
#include "base/pattern.h"
#include "program/lexical.h"

#define TOLD "cured-operand "

enum { MOST_OPERANDS = 16 };

/* A record is named by its relative difference, which only one thread gets to tell. */
static const char prelude[] =
    "#ifdef __CUDACC__\n"
    "#include <stdio.h>\n"
    "static __device__ int cured_record;\n"
    "#define CURED_TYPE(T) static inline __device__ const char *cured_type(T) { return #T; }\n"
    "CURED_TYPE(bool) CURED_TYPE(char) CURED_TYPE(signed char) CURED_TYPE(unsigned char) CURED_TYPE(short)\n"
    "CURED_TYPE(unsigned short) CURED_TYPE(int) CURED_TYPE(unsigned) CURED_TYPE(long) CURED_TYPE(unsigned "
    "long)\n"
    "CURED_TYPE(long long) CURED_TYPE(unsigned long long) CURED_TYPE(float) CURED_TYPE(double)\n"
    "static inline __device__ float cured_difference(double a, double b) {\n"
    "  return a == b || (a != a && b != b) ? 0 : fmin(fabs(a - b) / fmax(fabs(a), fabs(b)), 1.);\n"
    "}\n"
    "template <class... T> __device__ void cured_tell(float difference, T... numbers) {\n"
    "  int key = __float_as_int(difference), index = 0;\n"
    "  if (key > *(volatile int *)&cured_record && atomicMax(&cured_record, key) < key) {\n"
    "    int told[] = {printf(\"" TOLD "%d %d %.17g %lld %s\\n\", key, index++, (double)numbers,\n"
    "                         (long long)numbers, cured_type(numbers))...};\n"
    "    (void)told;\n"
    "  }\n"
    "}\n"
    "#endif\n"
    "#ifdef __CUDA_ARCH__\n"
    "#define CURED_WATCH(...) (__VA_ARGS__)\n"
    "#else\n"
    "#define CURED_WATCH(...) (void)0\n"
    "#endif\n";

static const char *spelling_of(FormulaInstance *instance, const Code *code) {
    return lexical_spelling(code->source, code_expression_span(code), &instance->arena);
}

static FormulaOperand *operand_for(FormulaInstance *instance, const Code *term) {
    Arena *arena = &instance->arena;
    const char *spelling = spelling_of(instance, term);
    array_each (operand, &instance->operands) {
        if (string_equal(operand->spelling, spelling)) {
            return operand;
        }
    }
    const Code *object = term_object(term);
    array_push(&instance->operands,
               {.term = term,
                .spelling = spelling,
                .object = object ? spelling_of(instance, object) : NULL,
                .name = !term_keeps_spelling(term) ? recorded_name(term, &instance->names, arena)
                        : object                   ? strrchr(spelling, ' ') + 1
                                                   : spelling});
    return array_last(&instance->operands);
}

static size_t count_parts(const RepairedFormula *formula) {
    return formula->steps.count + (formula->last->kind == CODE_ASSIGNMENT) + 1;
}

size_t instance_part_count(const FormulaInstance *instance) {
    return count_parts(&instance->versions.items->formula);
}

bool instance_add_version(FormulaInstance *instance, const DeclGraph *graph, const Source *source,
                          const Spans *changed) {
    array_push(&instance->versions, {.graph = graph});
    RepairedFormula *formula = &array_last(&instance->versions)->formula;
    if (!repaired_formula_find(graph, source, changed, formula)) {
        return false;
    }
    array_each (term, &formula->terms) {
        const Code *parent = (*term)->parent;
        operand_for(instance, *term)->is_read |=
            !code_has_operator(parent, "=") || parent->children.items[0] != *term;
    }
    return count_parts(formula) == instance_part_count(instance) && instance->operands.count <= MOST_OPERANDS;
}

static void add_piece(FormulaText *text, const Source *source, Span span, const char *written) {
    if (!span_is_empty(span)) {
        array_push(text, {source, span, written, .mark = MARK_CAUSE});
    }
}

static void add_expression(FormulaInstance *instance, const RepairedFormula *formula, const Code *code,
                           FormulaText *text) {
    Span rest = code_expression_span(code);
    array_each (slot, &formula->terms) {
        const Code *term = *slot;
        if (span_contains(rest, term->span) && !term_keeps_spelling(term)) {
            add_piece(text, code->source, (Span){rest.start, term->span.start}, NULL);
            add_piece(text, code->source, term->span, operand_for(instance, term)->name);
            rest.start = term->span.end;
        }
    }
    add_piece(text, code->source, rest, NULL);
}

static void add_result(FormulaInstance *instance, const RepairedFormula *formula, FormulaText *text) {
    const Code *last = formula->last;
    bool is_converted = type_is_number(last->converted) && last->converted->kind != TYPE_ENUM &&
                        !string_equal(last->converted->canonical, last->type->canonical);
    if (formula->holder) {
        add_piece(text, last->source, formula->holder->name_span, NULL);
    } else if (last->kind == CODE_ASSIGNMENT) {
        add_expression(instance, formula, last->children.items[0], text);
    } else {
        array_push(
            text,
            {.text = is_converted ? arena_format(&instance->arena, "(%s)(", last->converted->canonical) : "(",
             .mark = MARK_CAUSE});
        add_expression(instance, formula, last, text);
        array_push(text, {.text = ")"});
    }
}

FormulaText instance_part(FormulaInstance *instance, size_t version, size_t index) {
    const DeclGraph *graph = instance->versions.items[version].graph;
    const RepairedFormula *formula = &instance->versions.items[version].formula;
    const Source *source = formula->last->source;
    const Decl *step = index < formula->steps.count ? formula->steps.items[index] : NULL;
    FormulaText text = {0};
    if (step) {
        const Code *value = step_initializer(graph, step);
        add_piece(&text, source, step->type_span, NULL);
        array_push(&text, {.text = " "});
        add_piece(&text, source, (Span){step->name_span.start, value->span.start}, NULL);
        add_expression(instance, formula, value, &text);
        add_piece(&text, source, value->span, ";");
    } else if (index + 1 < count_parts(formula)) {
        add_expression(instance, formula, formula->last, &text);
        add_piece(&text, source, formula->last->span, ";");
    } else {
        add_result(instance, formula, &text);
    }
    return text;
}

const char *instance_part_spelling(FormulaInstance *instance, size_t version, size_t index) {
    FormulaText pieces = instance_part(instance, version, index);
    Text text = {0};
    array_each (piece, &pieces) {
        if (piece->text) {
            text_add(&text, piece->text);
        } else {
            text_append(&text, piece->source->text + piece->span.start, piece->span.end - piece->span.start);
        }
    }
    const char *spelling = code_on_one_line(text_string(&text), &instance->arena);
    text_free(&text);
    array_free(&pieces);
    return spelling;
}

bool recorded_is_real(const RecordedNumber *number) {
    return string_equal(number->type, "float") || string_equal(number->type, "double");
}

static const char *literal_of(const FormulaOperand *operand, Arena *arena) {
    const RecordedNumber *number = &operand->value;
    if (!operand->is_read) {
        return "0";
    }
    if (recorded_is_real(number)) {
        return recorded_literal(number->real, *number->type == 'f', arena);
    }
    return string_starts(number->type, "unsigned") && (number->whole < 0 || number->whole > INT_MAX)
               ? arena_format(arena, "0x%llx", (unsigned long long)number->whole)
               : arena_format(arena, "%lld", number->whole);
}

/* Until a run has told them, types and values are those of the watch's parameters. */
static const char *type_of(FormulaInstance *instance, const FormulaOperand *operand) {
    if (!operand->value.type) {
        return arena_format(&instance->arena, "decltype(cured_%td)", operand - instance->operands.items);
    }
    Strings groups = {0};
    const char *declared = operand->term->type->spelling;
    const char *type = declared && pattern_search("\\b(u?int\\d+_t|size_t)\\z", declared, &groups)
                           ? arena_string(&instance->arena, groups.items[1])
                           : operand->value.type;
    strings_free(&groups);
    return type;
}

static const char *value_of(FormulaInstance *instance, const FormulaOperand *operand) {
    return operand->value.type
               ? literal_of(operand, &instance->arena)
               : arena_format(&instance->arena, "cured_%td", operand - instance->operands.items);
}

/* The variables, or the fields of the object. Those of one type that follow each other share a declaration.
 */
static const char *declare(FormulaInstance *instance, const char *object, const char *qualifier,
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
        } else {
            text = arena_format(arena, "%s = %s", text, value);
        }
        last_type = type;
    }
    return arena_format(arena, "%s%s", text, last_type ? "; " : "");
}

const char *instance_declarations(FormulaInstance *instance, const char *qualifier) {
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

/* Each version works on copies, so the program goes on as it would have. */
static const char *watch_body(FormulaInstance *instance) {
    Arena *arena = &instance->arena;
    const char *body = "", *agreement = "";
    for (size_t version = 0; version < instance->versions.count; version++) {
        body = arena_format(arena, "%sauto cured_result_%zu = [=] { %s", body, version,
                            instance_declarations(instance, ""));
        for (size_t i = 0, count = instance_part_count(instance); i < count; i++) {
            body = arena_format(arena, "%s%s%s", body, i + 1 == count ? " return " : "",
                                instance_part_spelling(instance, version, i));
        }
        body = arena_format(arena, "%s; }(); ", body);
        if (version > 1) {
            agreement = arena_format(arena, "%s && cured_result_1 == cured_result_%zu", agreement, version);
        }
    }
    return arena_format(arena, "%sif (true%s) ", body, agreement);
}

const Program *instance_watch(FormulaInstance *instance) {
    Arena *arena = &instance->arena;
    const char *parameters = "", *names = "", *terms = "";
    for (size_t i = 0; i < instance->operands.count; i++) {
        const FormulaOperand *operand = &instance->operands.items[i];
        const Type *type = operand->term->type;
        parameters = arena_format(arena, "%s%s%s cured_%zu", parameters, i ? ", " : "",
                                  type->kind <= TYPE_FLOAT ? type->canonical : "auto", i);
        names = arena_format(arena, "%s, cured_%zu", names, i);
        terms = arena_format(arena, "%s%s%s", terms, i ? ", " : "", operand->spelling);
    }
    const FormulaVersion *written = instance->versions.items;
    Wraps wraps = {0};
    wraps_add(&wraps, written->formula.last->source, code_expression_span(written->formula.last),
              arena_format(arena,
                           " (CURED_WATCH([](%s) { %s::cured_tell(::cured_difference(cured_result_0, "
                           "cured_result_1), cured_result_0, cured_result_1%s); }(%s)), ",
                           parameters, watch_body(instance), names, terms),
              ")");
    const Program *watching = wraps_apply(written->graph->program, &wraps, prelude);
    array_free(&wraps);
    return watching;
}

static long greatest_key(const char *output) {
    long greatest = 0;
    for (const char *at = output; (at = strstr(at, TOLD)); at++) {
        long key = strtol(at + strlen(TOLD), NULL, 10);
        greatest = key > greatest ? key : greatest;
    }
    return greatest;
}

static bool read_number(const char *output, long key, size_t index, RecordedNumber *number, Arena *arena) {
    const char *start = arena_format(arena, TOLD "%ld %zu ", key, index);
    char *at = strstr(output, start);
    if (at) {
        number->real = strtod(at + strlen(start), &at);
        number->whole = strtoll(at, &at, 10);
        at += *at == ' ';
        number->type = arena_copy(arena, at, strcspn(at, "\r\n"));
    }
    return at != NULL;
}

bool instance_read(FormulaInstance *instance, const char *output) {
    long key = greatest_key(output);
    bool is_whole = read_number(output, key, 0, &instance->written, &instance->arena) &&
                    read_number(output, key, 1, &instance->meant, &instance->arena);
    for (size_t i = 0; is_whole && i < instance->operands.count; i++) {
        is_whole = read_number(output, key, i + 2, &instance->operands.items[i].value, &instance->arena);
    }
    return is_whole;
}

void instance_free(FormulaInstance *instance) {
    array_each (version, &instance->versions) {
        repaired_formula_free(&version->formula);
    }
    array_free(&instance->versions);
    array_free(&instance->operands);
    strings_free(&instance->names);
    arena_free(&instance->arena);
}
