/* The operands become variables of the device, since the compiler would work a formula of constants out
 * itself. */
#include "analysis/results/operands.h"

#include <math.h>

#include "analysis/cause/terms.h"
#include "analysis/results/recorded_numbers.h"
#include "analysis/results/rounding.h"
#include "analysis/text/exact.h"
#include "analysis/text/wraps.h"
#include "program/lexical.h"

#define TOLD "cured-operands "

enum { MOST_OPERANDS = 12 };
static const double gross_difference = 0.5;

/* The difference is relative, and at most 1. Each new record is told. */
static const char prelude_form[] =
    "#ifdef __CUDACC__\n"
    "#include <stdio.h>\n"
    "static __device__ int cured_record;\n"
    "template <class T, class... Operands> __device__ T cured_watch(T usual, T exact, Operands... operands) "
    "{\n"
    "  double a = usual, b = exact;\n"
    "  float difference = a == b || (a != a && b != b) ? 0 : fmin(fabs(a - b) / fmax(fabs(a), fabs(b)), "
    "1.);\n"
    "  if (atomicMax(&cured_record, __float_as_int(difference)) < __float_as_int(difference))\n"
    "    printf(\"" TOLD "%%g%s\\n\", difference, operands...);\n"
    "  return exact;\n"
    "}\n"
    "#endif\n"
    "#ifdef __CUDA_ARCH__\n"
    "#define CURED_WATCH(usual, operands, ...) ::cured_watch(usual, (__VA_ARGS__) operands)\n"
    "#define CURED_OPERAND(...) , (int)sizeof(__VA_ARGS__), (double)(__VA_ARGS__)\n"
    "#else\n"
    "#define CURED_WATCH(usual, operands, ...) (__VA_ARGS__)\n"
    "#endif\n";

typedef struct Formula {
    const Code *whole;   /* with what magnifies it in the same statement */
    Codes terms, unlike; /* the latter has the first of each spelling */
} Formula;

static size_t index_of_like(const Codes *unlike, const Code *term, Arena *arena) {
    size_t index = 0;
    while (index < unlike->count &&
           !string_equal(lexical_spelling(term->source, term->span, arena),
                         lexical_spelling(term->source, unlike->items[index]->span, arena))) {
        index++;
    }
    return index;
}

static Formula formula_find(const DeclGraph *graph, Arena *arena) {
    const Code *top = rounding_marked_formula(graph);
    if (!top || lexical_has(top->source, top->span, "++ -- =")) {
        return (Formula){0};
    }
    bool is_magnified = top->parent && rounding_is_magnified_by(top->parent) &&
                        top->parent->kind != CODE_ASSIGNMENT && !code_is_statement(top->parent);
    Formula formula = {.whole = is_magnified ? top->parent : top};
    Codes terms = {0};
    terms_add(graph, top->source, top->span, false, &terms);
    array_each (term, &terms) {
        if (!(*term)->constant &&
            ((*term)->type->kind == TYPE_FLOAT || (*term)->type->kind == TYPE_DEPENDENT)) {
            array_push(&formula.terms, *term);
            if (index_of_like(&formula.unlike, *term, arena) == formula.unlike.count) {
                array_push(&formula.unlike, *term);
            }
        }
    }
    array_free(&terms);
    return formula;
}

static void formula_free(Formula *formula) {
    array_free(&formula->terms);
    array_free(&formula->unlike);
}

const Program *operands_watch(const DeclGraph *graph, const Strings *places) {
    Arena arena = {0};
    Formula formula = formula_find(graph, &arena);
    const Program *exact = NULL;
    if (formula.unlike.count && formula.unlike.count <= MOST_OPERANDS) {
        const Source *source = formula.whole->source;
        const char *operands = "", *conversions = "";
        array_each (term, &formula.unlike) {
            operands = arena_format(&arena, "%s CURED_OPERAND(%s)", operands,
                                    lexical_spelling(source, (*term)->span, &arena));
            conversions = arena_format(&arena, "%s %%d %%.17g", conversions);
        }
        Wraps wraps = {0};
        wraps_add(&wraps, source, formula.whole->span,
                  arena_format(&arena, " CURED_WATCH((%s), %s, ",
                               lexical_spelling(source, formula.whole->span, &arena), operands),
                  ")");
        const Program *watching =
            wraps_apply(graph->program, &wraps, arena_format(&arena, prelude_form, conversions));
        exact = watching ? exact_where_marked(watching, places) : NULL;
        program_release(watching);
        array_free(&wraps);
    }
    formula_free(&formula);
    arena_free(&arena);
    return exact;
}

/* What follows the greatest difference in the output; NULL if there is none. */
static char *record_in(const char *output, double *difference) {
    char *record = NULL;
    *difference = 0;
    for (char *at = strstr(output, TOLD); at; at = strstr(at, TOLD)) {
        double told = strtod(at + strlen(TOLD), &at);
        record = told > *difference ? at : record;
        *difference = told > *difference ? told : *difference;
    }
    return record;
}

static uint32_t start_of_item(const Code *code) {
    const Decl *item = code->owner;
    while (item->parent && item->parent->kind != DECL_NAMESPACE && item->parent->kind != DECL_LINKAGE) {
        item = item->parent;
    }
    return item->whole.start;
}

const Program *operands_restate(const DeclGraph *graph, const char *output, bool *is_gross) {
    double difference = 0;
    char *record = record_in(output, &difference);
    Arena arena = {0};
    Formula formula = formula_find(graph, &arena);
    Strings names = {0};
    const char *declarations = "", *last_type = NULL;
    for (size_t i = 0; record && i < formula.unlike.count; i++) {
        const Code *term = formula.unlike.items[i];
        const char *type = strtol(record, &record, 10) == sizeof(float) ? "float" : "double",
                   *name = recorded_name(term, &names, &arena);
        double value = strtod(record, &record);
        const char *start = string_equal(type, last_type)
                                ? ","
                                : arena_format(&arena, "%sstatic __device__ %s", last_type ? "; " : "", type);
        record = isfinite(value) ? record : NULL;
        declarations = arena_format(&arena, "%s%s %s = %s", declarations, start, name,
                                    record ? recorded_literal(value, *type == 'f', &arena) : "");
        last_type = type;
    }
    Edits edits = {0};
    for (size_t i = 0; record && i < formula.terms.count; i++) {
        const Code *term = formula.terms.items[i];
        Piece name = {term->source, term->span,
                      .text = names.items[index_of_like(&formula.unlike, term, &arena)]};
        array_push(&edits, replacement_edit(term->source, term->span, name, &arena));
    }
    if (edits.count) {
        const Source *source = formula.whole->source;
        uint32_t start = start_of_item(formula.whole);
        array_push(&edits, insertion_edit(source, start,
                                          (Piece){source,
                                                  {start, start + 1},
                                                  .text = arena_format(&arena, "%s; ", declarations)},
                                          &arena));
    }
    const Program *restated = edits.count ? program_apply(graph->program, edits.items, edits.count) : NULL;
    *is_gross = difference >= gross_difference;
    array_free(&edits);
    strings_free(&names);
    formula_free(&formula);
    arena_free(&arena);
    return restated;
}
