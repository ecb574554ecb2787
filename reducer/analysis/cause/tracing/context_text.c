/* Adds text to a cause's context. A cause that has some stays in its place. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "analysis/graph/formulas.h"
#include "program/lexical.h"

enum { MOST_CALLS = 2 };

void context_keep(Cause *cause, const Source *source, Span span) {
    regions_add(&cause->context, source, span);
    cause->has_history = true;
}

void context_keep_code(Cause *cause, const Code *code) {
    context_keep(cause, code->source, code_expression_span(code));
}

void context_keep_short_function(Cause *cause, const Decl *decl) {
    if (decl_is_short_function(decl)) {
        context_keep(cause, decl->source, decl->whole);
    }
}

void context_keep_head(Cause *cause, const Decl *function) {
    if (function && function != cause->graph->main) {
        uint32_t end = span_is_empty(function->body) ? function->whole.end : function->body.start;
        context_keep(cause, function->source,
                     (Span){function->whole.start,
                            function->member_initializers.count ? function->parameter_list.end : end});
    }
}

void context_keep_test(Cause *cause, const Code *condition) {
    if (!tracing_has_site(cause, condition)) {
        tracing_begin_test(cause, condition, (Demand){.time = END_OF_RUN})->is_history = true;
    }
    cause->has_history = true;
}

void context_keep_heads_around(Cause *cause, const Code *code) {
    Codes tests = roots_tests_around(cause->graph, code);
    array_each (test, &tests) {
        const Code *around = (*test)->parent;
        if (around->kind == CODE_LOOP &&
            !lexical_is(around->source, lexical_index(around->source, around->span.start), "do")) {
            size_t first = lexical_index(around->source, around->span.start);
            context_keep(cause, around->source,
                         lexical_span(around->source, first, lexical_skip(around->source, first + 1)));
        } else if (code_is_expression(*test)) {
            context_keep_test(cause, *test);
        }
    }
    array_free(&tests);
}

void context_keep_guarded(Cause *cause, const Code *code) {
    context_keep_code(cause, code);
    for (const Code *inner = code; inner->parent; inner = inner->parent) {
        if (inner->parent->kind == CODE_IF && inner->role == ROLE_BRANCH &&
            roots_condition_of(inner->parent)) {
            context_keep_test(cause, roots_condition_of(inner->parent));
        }
    }
}

void context_keep_calls_of(Cause *cause, const Decl *function) {
    const Uses *uses = function ? &function->entity->uses : NULL;
    for (size_t i = 0; uses && uses->count <= MOST_CALLS && i < uses->count; i++) {
        if (use_call(uses->items[i])) {
            context_keep_guarded(cause, use_call(uses->items[i]));
        }
    }
}
