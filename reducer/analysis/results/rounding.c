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
static void mark_magnifiers(const Code *value, int steps, Regions *links) {
    const Code *leaf = slice_leaf(value);
    for (const Code *user = value; user != leaf->parent; user = user->parent) {
        if (user != value && rounding_is_magnified_by(user)) {
            regions_add(links, user->source, code_expression_span(user));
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
            mark_magnifiers(next, steps + 1, links);
        }
    }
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
            mark_magnifiers(code, 0, &links);
        }
    }
    const Program *marked = marks_apply_to(graph->program, &operators, &links);
    array_free(&operators);
    array_free(&links);
    return marked;
}

void rounding_add_kernels(const Code *statement, Strings *kernels) {
    Decls functions = {0};
    array_push(&functions, decl_function(statement->owner)->entity);
    for (size_t i = 0; i < functions.count; i++) {
        const Decl *function = functions.items[i];
        if (decl_is(function, DECL_IS_KERNEL)) {
            strings_add_new(kernels, function->name);
            continue;
        }
        array_each (use, &function->uses) {
            const Decl *caller = decl_function((*use)->owner);
            if (caller && !decls_have(&functions, caller->entity)) {
                array_push(&functions, caller->entity);
            }
        }
    }
    array_free(&functions);
}
