/* Inlines a function, method or constructor into all of its callers, where that is no longer, and a lambda
 * that is called on the spot. A body that moves to another unit takes along prototypes of what it calls. */
#include "passes/inline/expansion.h"
#include "passes/kit/meaning.h"

enum { MOST_CALLS = 12, MOST_COSTLY_CALLS = 4 };

static bool has_static_local(const Decl *function) {
    return lexical_has(function->source, function->body, "static __shared__");
}

static bool needs_no_arguments(const Decl *function) {
    array_each (decl, &function->redeclarations) {
        if (!(*decl)->parameters.count || !span_is_empty((*decl)->parameters.items[0]->initializer)) {
            return true;
        }
    }
    return false;
}

/* A field, a base or an array's element is constructed where no text shows it. */
static bool is_part_of_another(const Decl *class) {
    array_each (use, &class->uses) {
        const Decl *owner = (*use)->owner;
        if (owner &&
            (owner->kind == DECL_CLASS || owner->type->kind == TYPE_ARRAY ||
             (owner->kind == DECL_FIELD && owner->type->kind == TYPE_CLASS && !owner->type->is_reference))) {
            return true;
        }
    }
    return false;
}

static bool is_only_constructor(const Decl *constructor) {
    const Decl *class = constructor->scope;
    if (!meaning_is_plain_class(class) || class->bases.count ||
        (needs_no_arguments(constructor) && is_part_of_another(class))) {
        return false;
    }
    array_each (member, &class->children) {
        if ((*member)->kind == DECL_CONSTRUCTOR && (*member)->entity != constructor) {
            return false;
        }
    }
    return true;
}

static bool is_call_operator(const Decl *function) {
    return string_equal(function->name, "operator()");
}

/* The `f(` of a functor's call, or the `a.` of a method's. */
static Span access_at(const Use *use, const Code *call) {
    if (!is_call_operator(use->target) || !use->is_implicit) {
        return meaning_object_span(use);
    }
    size_t open = lexical_opening(call->source, lexical_index(call->source, meaning_span(call).end) - 1);
    return lexical_span(call->source, lexical_index(call->source, call->span.start), open + 1);
}

static bool is_candidate(const Decl *function) {
    const unsigned special = DECL_IS_KERNEL | DECL_IS_VIRTUAL |
                             (is_call_operator(function) ? 0 : DECL_IS_OPERATOR) | DECL_IS_VARIADIC |
                             DECL_IS_SPECIALIZATION;
    if (!function->body_code || decl_is(function, special) || function->kind == DECL_DESTRUCTOR ||
        function->uses.count > MOST_CALLS || (function->uses.count > 1 && has_static_local(function)) ||
        lexical_has(function->source, (Span){function->whole.start, function->body.start}, "__noinline__")) {
        return false;
    }
    return function->kind == DECL_CONSTRUCTOR
               ? is_only_constructor(function)
               : is_call_operator(function) || !meaning_has_hidden_use(function);
}

static bool write_prototype(Rewrite *rewrite, const Decl *function, const Code *call) {
    const Decl *caller = meaning_outermost(call->owner);
    if (!caller || function->kind != DECL_FUNCTION || meaning_is_generic(function) ||
        span_is_empty(function->parameter_list) ||
        (function->source != call->source && !decl_is(function, DECL_IS_EXTERNAL))) {
        return false;
    }
    Span head = {function->whole.start, function->parameter_list.end};
    rewrite_replace(rewrite, caller->source, (Span){caller->whole.start, caller->whole.start},
                    lexical_spelling(function->source, head, &rewrite->arena));
    rewrite_write(rewrite, ";\n");
    return true;
}

static bool provide_names(Rewrite *rewrite, const Decl *function, const Code *call) {
    const DeclGraph *graph = rewrite->graph;
    Uses uses =
        graph_uses_in(graph, function->source, (Span){function->parameter_list.end, function->body.end});
    array_each (slot, &uses) {
        const Decl *target = (*slot)->target;
        /* What only an instance calls, such as a functor's operator, may come later. */
        if ((*slot)->is_guess || ((*slot)->is_implicit && meaning_is_generic(function)) ||
            (target->source == function->source && span_contains(function->whole, target->whole))) {
            continue;
        }
        if (target->kind == DECL_TEMPLATE_PARAMETER &&
            meaning_outermost(call->owner) != meaning_outermost(target)) {
            return false;
        }
        if (!meaning_may_name(graph, *slot, call->source, call->span.start) ||
            (!meaning_is_declared_at(graph, target, call->source, call->span.start) &&
             !write_prototype(rewrite, target, call))) {
            return false;
        }
    }
    return true;
}

static bool shares_unit(const DeclGraph *graph, const Decl *function, const Code *call) {
    array_each (unit, &graph->units) {
        if (unit_reads(unit, call->source) && !unit_reads(unit, function->source)) {
            return false;
        }
    }
    return true;
}

static bool inline_function(Rewrite *rewrite, const Decl *function, bool across_units) {
    if (!is_candidate(function)) {
        return false;
    }
    Callee callee = {function, function->body_code, function->parameters, function->whole};
    Uses uses = function->kind == DECL_CONSTRUCTOR || is_call_operator(function)
                    ? function->uses
                    : meaning_written_uses(rewrite->graph, function, &rewrite->arena);
    bool crosses = false;
    array_each (use, &uses) {
        const Code *call = use_call(*use);
        if (!call || (is_call_operator(function) && call->target != function) ||
            (call->source == function->source && span_contains(function->whole, call->span)) ||
            meaning_is_hidden_at(rewrite->graph, function->source,
                                 (Span){function->name_span.end, function->whole.end}, call->source,
                                 call->span.start) ||
            !provide_names(rewrite, function, call) ||
            !expansion_write(rewrite, &callee, call, access_at(*use, call))) {
            return false;
        }
        crosses |= !shares_unit(rewrite->graph, function, call);
    }
    rewrite_delete_entity(rewrite, function);
    return uses.count && crosses == across_units;
}

static bool inline_within_unit(Rewrite *rewrite, const Decl *function) {
    return inline_function(rewrite, function, false);
}

static bool inline_across_units(Rewrite *rewrite, const Decl *function) {
    return inline_function(rewrite, function, true);
}

static bool inline_at_a_cost(Rewrite *rewrite, const Decl *function) {
    rewrite->may_grow = true;
    return function->uses.count <= MOST_COSTLY_CALLS && inline_function(rewrite, function, false);
}

static bool inline_lambda(Rewrite *rewrite, const Code *lambda) {
    const Code *call = lambda->parent;
    if (call && lexical_count(call->source, call->span) == lexical_count(call->source, lambda->span) + 2 &&
        call->span.start < lambda->span.start) {
        lambda = call->kind == CODE_OTHER_EXPRESSION ? lambda : NULL;
        call = call->parent;
    }
    if (!lambda || !call || call->kind != CODE_CALL || !lambda->owner || !lambda->children.count ||
        !span_contains(call->children.items[0]->span, lambda->span) ||
        call->children.items[0]->span.start != call->span.start) {
        return false;
    }
    Callee callee = {.body = *array_last(&lambda->children), .whole = lambda->span};
    array_each (child, &lambda->owner->children) {
        if ((*child)->kind == DECL_PARAMETER &&
            span_contains((Span){lambda->span.start, callee.body->span.start}, (*child)->whole)) {
            array_push(&callee.parameters, *child);
        }
    }
    bool is_written = expansion_write(rewrite, &callee, call, (Span){0});
    array_free(&callee.parameters);
    return is_written;
}

static void propose_within_units(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, inline_within_unit);
    const DeclGraph *graph = analysis_graph(input->analysis);
    array_each (code, &graph->codes) {
        if ((*code)->kind == CODE_LAMBDA) {
            Rewrite rewrite = {.graph = graph};
            rewrite_finish(&rewrite, inline_lambda(&rewrite, *code), out);
        }
    }
}

static void propose_across_units(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, inline_across_units);
}

static void propose_at_a_cost(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, inline_at_a_cost);
}

const Pass pass_calls = {
    .name = "calls", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose_within_units};
const Pass pass_calls_across_units = {.name = "calls-across-units", .propose = propose_across_units};
const Pass pass_large_calls = {.name = "large-calls",
                               .style = PASS_SPECULATIVE,
                               .preserves = PRESERVES_EFFECTS,
                               .propose = propose_at_a_cost};
