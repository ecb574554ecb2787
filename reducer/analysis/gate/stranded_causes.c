#include "analysis/gate/stranded_causes.h"

#include "program/lexical.h"

static bool may_run_unnamed(const DeclGraph *graph, const Decl *function) {
    return function == graph->main || function->kind >= DECL_CONSTRUCTOR ||
           decl_is(function, DECL_IS_OPERATOR | DECL_IS_VIRTUAL | DECL_IS_SPECIALIZATION |
                                 DECL_RUNS_BEFORE_MAIN | DECL_FROM_MACRO);
}

/* As in `if (0 > 0) ...`. The code may be NULL. */
static bool is_switched_off(const Code *code) {
    bool is = false;
    for (; code && code->parent; code = code->parent) {
        const Code *test = code->parent->kind == CODE_IF && code->role == ROLE_BRANCH
                               ? code->parent->children.items[0]
                               : NULL;
        bool is_else = lexical_is(code->source, lexical_index(code->source, code->span.start) - 1, "else");
        is |= test && test->constant && code_is_expression(test) &&
              string_equal(test->constant, "0") != is_else;
    }
    return is;
}

static bool is_reached(const DeclGraph *graph, const Decl *function, bool *is_seen) {
    if (is_seen[function->index]) {
        return false;
    }
    is_seen[function->index] = true;
    bool is = may_run_unnamed(graph, function);
    for (size_t i = 0; !is && i < function->uses.count; i++) {
        const Use *use = function->uses.items[i];
        const Decl *caller = decl_function(use->owner);
        is = !is_switched_off(use->code) && (!caller || is_reached(graph, caller->entity, is_seen));
    }
    return is;
}

static bool holds_cause(const Decl *function) {
    const Source *source = function->source;
    size_t end = source_has_mark(source, function->body) ? lexical_index(source, function->body.end) : 0;
    for (size_t at = lexical_index(source, function->body.start); at < end; at++) {
        if (source_mark_at(source, lexical_token(source, at)->span.start) == MARK_CAUSE) {
            return true;
        }
    }
    return false;
}

Strings stranded_causes(const DeclGraph *graph) {
    Strings names = {0};
    for (size_t i = 0; graph->main && i < graph->decls.count; i++) {
        const Decl *decl = graph->decls.items[i];
        if (decl_is_function(decl) && decl->body_code && !decl_is(decl, DECL_IS_KERNEL | DECL_IS_DEVICE) &&
            holds_cause(decl)) {
            bool *is_seen = memory_new(graph->decls.count);
            if (!is_reached(graph, decl->entity, is_seen)) {
                strings_add(&names, decl->name);
            }
            free(is_seen);
        }
    }
    return names;
}
