#include "analysis/results/rounding.h"

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "analysis/graph/slice.h"
#include "analysis/text/exact.h"
#include "program/lexical.h"

enum { MOST_STEPS_FORWARD = 3 };

static bool may_round(const Code *code, bool in_templates) {
    return (code->type->kind == TYPE_FLOAT || (in_templates && code->type->kind == TYPE_DEPENDENT)) &&
           !code->constant && lexical_is(code->source, code_operator(code), EXACT_OPERATORS);
}

Codes rounding_statements(const DeclGraph *graph, bool in_templates) {
    Codes statements = {0};
    array_each (code, &graph->codes) {
        if ((*code)->source->kind == SOURCE_CODE && may_round(*code, in_templates) &&
            code_may_be_watched_on_device(*code) &&
            (!statements.count || *array_last(&statements) != slice_leaf(*code))) {
            array_push(&statements, slice_leaf(*code));
        }
    }
    return statements;
}

bool rounding_is_magnified_by(const Code *code) {
    return (code->kind == CODE_CALL && !code->target) ||
           lexical_is(code->source, code_operator(code), "< > <= >= == != /") ||
           (code_is_expression(code) && code->type->kind != TYPE_FLOAT && type_is_number(code->type));
}

/* Of a function with several callers, it is not known which one counts. */
static void add_magnifiers(const Code *value, int steps, Codes *out) {
    const Code *leaf = slice_leaf(value);
    for (const Code *user = value; user != leaf->parent; user = user->parent) {
        if (user != value && rounding_is_magnified_by(user)) {
            array_push(out, user);
            return;
        }
    }
    const Decl *function = decl_function(leaf->owner)->entity;
    const Decl *holder = leaf->kind != CODE_RETURN   ? code_local_set_by(function, leaf)
                         : function->uses.count == 1 ? function
                                                     : NULL;
    for (size_t i = 0; holder && steps < MOST_STEPS_FORWARD && i < holder->uses.count; i++) {
        const Use *use = holder->uses.items[i];
        const Code *next = holder == function ? use_call(use) : use->code;
        if (next && decl_function(next->owner) &&
            (holder == function || next->span.start >= leaf->span.end)) {
            add_magnifiers(next, steps + 1, out);
        }
    }
}

Codes rounding_magnifiers(const Code *value) {
    Codes magnifiers = {0};
    add_magnifiers(value, 0, &magnifiers);
    return magnifiers;
}

/* The sum that a product may be fused with. */
static const Code *formula_of(const Code *code) {
    for (const Code *around = code->parent;
         around && around->type->kind == code->type->kind && !code_is_statement(code);
         around = around->parent) {
        if (lexical_is(around->source, code_operator(around), "+ - += -=")) {
            return around;
        }
        if (code_bare(around) != code) {
            break;
        }
    }
    return code;
}

const Program *rounding_mark(const DeclGraph *graph, const Codes *statements, Strings *places) {
    Regions operators = {0}, links = {0};
    array_each (statement, statements) {
        Codes codes = graph_codes_in(graph, (*statement)->source, (*statement)->span);
        array_each (slot, &codes) {
            const Code *code = *slot;
            if (!may_round(code, true)) {
                continue;
            }
            Span token = lexical_span(code->source, code_operator(code), code_operator(code) + 1);
            char *place = exact_place_of(code->source, token);
            strings_add_new(places, place);
            free(place);
            regions_add(&operators, code->source, token);
            regions_add(&links, code->source, code_expression_span(formula_of(code)));
            Codes magnifiers = rounding_magnifiers(code);
            array_each (magnifier, &magnifiers) {
                regions_add(&links, (*magnifier)->source, code_expression_span(*magnifier));
            }
            array_free(&magnifiers);
        }
    }
    const Program *marked = marks_apply_to(graph->program, &operators, &links);
    array_free(&operators);
    array_free(&links);
    return marked;
}

static bool is_arithmetic(const Code *code) {
    return code->kind == CODE_OTHER_EXPRESSION && lexical_is(code->source, code_operator(code), "+ - * /");
}

const Code *rounding_marked_formula(const DeclGraph *graph) {
    array_each (code, &graph->codes) {
        const Source *source = (*code)->source;
        if (is_arithmetic(*code) &&
            source_mark_at(source, lexical_token(source, code_operator(*code))->span.start) == MARK_CAUSE) {
            const Code *top = *code;
            while (top->parent && (is_arithmetic(top->parent) || (code_bare(top->parent) == code_bare(top) &&
                                                                  !rounding_is_magnified_by(top->parent)))) {
                top = top->parent;
            }
            return top;
        }
    }
    return NULL;
}
