#include "analysis/repair/formula.h"

#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* The toolkit's functions of numbers whose result depends on more than those. */
static const char impure_names[] = "sync|mask|tex|surf|clock|atomic";

typedef struct FormulaSearch {
    const DeclGraph *graph;
    const Spans *changed;
    RepairedFormula *formula;
    bool has_failed;
} FormulaSearch;

static bool may_be_number(const Type *type) {
    return (type_is_number(type) && !type_is_handle(type)) || type->kind == TYPE_DEPENDENT;
}

static bool is_pure_call(const DeclGraph *graph, const Code *call) {
    const Code *callee = call->children.count ? call->children.items[0] : NULL;
    char *name = source_slice(call->source, code_name_span(call));
    bool is = callee && callee->kind == CODE_NAME && !code_meaning(graph, call) &&
              !pattern_search(impure_names, name, NULL);
    free(name);
    return is;
}

/* It makes a number of numbers, or of none. */
static bool is_arithmetic(const DeclGraph *graph, const Code *code) {
    bool is = may_be_number(code->type) && !code_container(code);
    array_each (child, &code->children) {
        is &= (*child)->role == ROLE_CALLEE || may_be_number((*child)->type);
    }
    switch (code->kind) {
    case CODE_NAME:
        return is && code->target && !decl_is_variable(code->target);
    case CODE_CALL:
        return is && is_pure_call(graph, code);
    case CODE_LITERAL:
    case CODE_MACRO:
    case CODE_CONSTRUCTION:
    case CODE_OTHER_EXPRESSION:
        return is;
    default:
        return false;
    }
}

const Code *term_object(const Code *term) {
    const Code *object = term->kind == CODE_MEMBER && term->children.count ? term->children.items[0] : NULL;
    size_t first = lexical_index(term->source, term->span.start);
    return object && lexical_count(term->source, code_expression_span(term)) == 3 &&
                   lexical_is(term->source, first + 1, ".")
               ? object
               : NULL;
}

bool term_keeps_spelling(const Code *term) {
    return term_object(term) || lexical_count(term->source, code_expression_span(term)) == 1;
}

const Code *step_initializer(const DeclGraph *graph, const Decl *step) {
    Codes codes = graph_codes_in(graph, step->source, step->initializer);
    bool is_plain = lexical_is(step->source, lexical_index(step->source, step->initializer.start), "=");
    return codes.count && is_plain && !span_is_empty(step->type_span) ? codes.items[0] : NULL;
}

static bool is_changed(const FormulaSearch *search, Span span) {
    bool is = false;
    array_each (changed, search->changed) {
        is |= span_contains(span, *changed);
    }
    return is;
}

static bool leads_to_repair(const FormulaSearch *search, const Decl *local) {
    if (!local || local->kind != DECL_LOCAL || decl_is_written_to(local) || !may_be_number(local->type) ||
        !step_initializer(search->graph, local)) {
        return false;
    }
    bool leads = is_changed(search, local->whole);
    Uses uses = graph_uses_in(search->graph, local->source, local->initializer);
    array_each (use, &uses) {
        leads = leads || ((*use)->target != local && leads_to_repair(search, (*use)->target));
    }
    return leads;
}

static void take_apart(FormulaSearch *search, const Code *code);

static void add_step(FormulaSearch *search, const Decl *local) {
    const Code *initializer = step_initializer(search->graph, local);
    search->has_failed |= !initializer || local->type->is_reference;
    if (initializer && !decls_have(&search->formula->steps, local)) {
        take_apart(search, initializer);
        array_push(&search->formula->steps, local);
    }
}

/* The project's fix could not be carried to a term that has lost its text. */
static void add_term(FormulaSearch *search, const Code *term) {
    search->has_failed |= !may_be_number(term->type) || lexical_has(term->source, term->span, "++ -- =") ||
                          (is_changed(search, term->span) && !term_keeps_spelling(term));
    array_push(&search->formula->terms, term);
}

static void take_apart(FormulaSearch *search, const Code *code) {
    bool is_last_assignment = code == search->formula->last && code->kind == CODE_ASSIGNMENT;
    if (code->kind == CODE_NAME && leads_to_repair(search, code->target)) {
        add_step(search, code->target);
    } else if (!is_last_assignment && !is_arithmetic(search->graph, code)) {
        add_term(search, code);
    } else {
        array_each (child, &code->children) {
            if ((*child)->role != ROLE_CALLEE) {
                take_apart(search, *child);
            }
        }
    }
}

static const Code *formula_around(const DeclGraph *graph, const Source *source, Span span) {
    const Code *code = graph_code_at(graph, source, span);
    if (code && code->kind == CODE_DECLARATION) {
        const Decl *local = graph_decl_at(graph, source, span);
        return local->kind == DECL_LOCAL ? step_initializer(graph, local) : NULL;
    }
    code = code && code->role == ROLE_CALLEE ? code->parent : code;
    while (code && code->parent && is_arithmetic(graph, code->parent)) {
        code = code->parent;
    }
    bool is_assigned = code && code->parent && code->parent->kind == CODE_ASSIGNMENT &&
                       code->parent->children.items[0] != code;
    return is_assigned ? code->parent : code;
}

/* One name or number in the place of another shows nothing without the code around it. */
static bool computes(const DeclGraph *graph, const Code *code) {
    if (code->kind == CODE_ASSIGNMENT) {
        return code->children.count == 2 &&
               (!code_has_operator(code, "=") || computes(graph, code->children.items[1]));
    }
    return is_arithmetic(graph, code) && code->children.count && !code->constant;
}

static int by_start(const void *left, const void *right) {
    uint32_t one = (*(const Code *const *)left)->span.start,
             other = (*(const Code *const *)right)->span.start;
    return (one > other) - (one < other);
}

static bool holds_all_changes(const FormulaSearch *search) {
    bool holds_all = true;
    array_each (changed, search->changed) {
        bool holds = span_contains(search->formula->last->span, *changed);
        array_each (step, &search->formula->steps) {
            holds |= span_contains((*step)->whole, *changed);
        }
        holds_all &= holds;
    }
    return holds_all;
}

bool repaired_formula_find(const DeclGraph *graph, const Source *source, const Spans *changed,
                           RepairedFormula *formula) {
    FormulaSearch search = {graph, changed, formula, false};
    Span latest = changed->items[0];
    array_each (span, changed) {
        latest = span->start > latest.start ? *span : latest;
    }
    const Code *last = formula_around(graph, source, latest);
    *formula = (RepairedFormula){.last = last};
    if (!last || !computes(graph, last) || !code_may_be_watched_on_device(last) ||
        lexical_has(source, last->span, "++ -- #")) {
        return false;
    }
    if (last->role == ROLE_INITIALIZER && step_initializer(graph, last->owner) == last) {
        formula->holder = last->owner;
        add_step(&search, formula->holder);
    } else {
        take_apart(&search, last);
    }
    array_sort(&formula->terms, by_start);
    return !search.has_failed && holds_all_changes(&search);
}

void repaired_formula_free(RepairedFormula *formula) {
    array_free(&formula->steps);
    array_free(&formula->terms);
}
