/* A body of one expression stands where the call did; a longer one replaces the call's statement, or goes
 * before it. */
#include "passes/inline/expansion.h"
#include "passes/inline/generics.h"
#include "passes/kit/conversion.h"
#include "passes/kit/meaning.h"
#include "passes/kit/motion.h"

static bool has_effects(const Expansion *expansion, const Code *code) {
    return meaning_has_effects(expansion->rewrite->graph, code->source, code->span);
}

/* The locals that stand for parameters, then the body up to `end`. */
static void write_statements(Expansion *expansion, Span neighbours, uint32_t end) {
    bindings_write_locals(expansion, neighbours);
    bindings_copy(expansion, (Span){expansion->callee->body->span.start + 1, end});
    rewrite_write(expansion->rewrite, "\n");
}

static void replace_by_result(Expansion *expansion) {
    Rewrite *rewrite = expansion->rewrite;
    const Code *call = expansion->call, *result = expansion->result;
    const Type *type = expansion->callee->function ? expansion->callee->function->type : call->type;
    bool is_cast =
        !code_is_statement(call) && type->kind != TYPE_VOID && !conversion_is_needless(result, type, call);
    bool is_list = result->kind == CODE_LIST;
    bool is_grouped =
        is_cast ? !is_list
                : meaning_needs_parentheses(result->source, result->span, call->source, meaning_span(call));
    const char *gap = has_effects(expansion, result) ? "\n" : "";
    rewrite_begin(rewrite, call->source, meaning_span(call));
    if (is_cast) {
        bool is_word = !strchr(type->canonical, ' ');
        rewrite_write(rewrite, arena_format(&rewrite->arena, is_word ? "%s" : "(%s)", type->canonical));
    }
    rewrite_write(rewrite, arena_format(&rewrite->arena, "%s%s", is_grouped ? "(" : "", gap));
    bindings_copy(expansion, result->span);
    rewrite_write(rewrite, arena_format(&rewrite->arena, "%s%s", gap, is_grouped ? ")" : ""));
}

static bool returns_early(const Expansion *expansion) {
    const Code *body = expansion->callee->body;
    Codes codes = graph_codes_in(expansion->rewrite->graph, body->source, body->span);
    array_each (code, &codes) {
        if ((*code)->kind == CODE_RETURN && *code != expansion->ending &&
            !meaning_lambda_around(*code, body->span)) {
            return true;
        }
    }
    return false;
}

/* Whether the caller ends with the call, so that the callee's returns can be its own. */
static bool is_tail_call(const Code *call, const Code *statement) {
    if (statement->kind == CODE_RETURN) {
        return call->parent == statement && call->type->kind != TYPE_VOID &&
               string_equal(call->type->canonical, call->converted->canonical);
    }
    const Decl *caller = call->owner;
    return call == statement && call->type->kind == TYPE_VOID && caller && caller->type->kind == TYPE_VOID &&
           call->parent && call->parent == caller->body_code && call == *array_last(&call->parent->children);
}

static uint32_t end_of_statements(const Expansion *expansion) {
    return expansion->ending ? expansion->ending->span.start : expansion->callee->body->span.end - 1;
}

static void replace_statement(Expansion *expansion, const Code *statement, bool keeps_returns) {
    Rewrite *rewrite = expansion->rewrite;

    rewrite_replace(rewrite, statement->source, statement->span, "{");
    write_statements(expansion, statement->span,
                     keeps_returns ? expansion->callee->body->span.end - 1 : end_of_statements(expansion));
    if (!keeps_returns && expansion->result && has_effects(expansion, expansion->result)) {
        bindings_copy(expansion, expansion->result->span);
        rewrite_write(rewrite, ";\n");
    }
    rewrite_write(rewrite, "}");
}

/* The result is computed in the call's place, so after whatever else the statement does first. */
static bool result_may_wait(const Expansion *expansion) {
    const Code *result = expansion->result;
    Binding binding = {result->source, result->span, false, code_statement(expansion->call)->span.start};
    return has_effects(expansion, result) ||
           motion_may_delay(expansion->rewrite->graph, binding, expansion->call);
}

/* Among the caller's statements, it would end later than it did. What is returned lives on anyway. */
static bool has_local_with_destructor(const Expansion *expansion) {
    const Decl *owner = expansion->callee->body->owner;
    for (size_t i = 0; owner && i < owner->children.count; i++) {
        const Decl *local = owner->children.items[i];
        const Decl *class = graph_declared(expansion->rewrite->graph, local->type->declared);
        if (local->kind == DECL_LOCAL && local->type->kind == TYPE_CLASS && !local->type->is_reference &&
            span_contains(expansion->callee->body->span, local->whole) &&
            expansion->result->target != local && class && lexical_has(class->source, class->body, "~")) {
            return true;
        }
    }
    return false;
}

static bool write_before(Expansion *expansion, const Code *statement) {
    const Decl *caller = decl_function(statement->owner);
    if (!caller || !expansion->result || !motion_may_hoist(expansion->rewrite->graph, expansion->call) ||
        !result_may_wait(expansion) || has_local_with_destructor(expansion)) {
        return false;
    }

    rewrite_begin(expansion->rewrite, statement->source,
                  (Span){statement->span.start, statement->span.start});
    write_statements(expansion, caller->whole, end_of_statements(expansion));
    replace_by_result(expansion);
    return true;
}

static bool is_one_expression(const Expansion *expansion) {
    const Source *source = expansion->source;
    return expansion->result && !expansion->kept && span_is_empty(expansion->kept_object) &&
           lexical_count(source, expansion->callee->body->span) ==
               lexical_count(source, expansion->ending->span) + 2;
}

static bool write_call(Expansion *expansion, Span object) {
    const Code *call = expansion->call, *statement = code_statement(call);
    const Decl *function = expansion->callee->function;
    if (function && function->kind == DECL_CONSTRUCTOR) {
        return !expansion->ending && !returns_early(expansion) && constructions_write(expansion);
    }
    if (function && function->kind == DECL_METHOD &&
        (!span_is_empty(object) || decl_is(function, DECL_IS_STATIC)) &&
        !bindings_bind_object(expansion, object)) {
        return false;
    }
    if (is_one_expression(expansion) && call != statement) {
        bindings_avoid_names(expansion, call->span);
        replace_by_result(expansion);
        return true;
    }
    if (!statement) {
        return false;
    }
    bool is_early = returns_early(expansion);
    if (is_early ? is_tail_call(call, statement) : call == statement) {
        replace_statement(expansion, statement, is_early);
        return true;
    }
    return !is_early && write_before(expansion, statement);
}

/* With the default arguments. */
static Codes arguments_of(Rewrite *rewrite, const Callee *callee, const Code *call) {
    Codes written = meaning_arguments(call, &rewrite->arena);
    if (!callee->function || written.count >= callee->parameters.count) {
        return written;
    }
    Codes all = {.items =
                     (const Code **)arena_new(&rewrite->arena, callee->parameters.count * sizeof(Code *))};
    while (all.count < callee->parameters.count &&
           (all.items[all.count] =
                meaning_argument(rewrite->graph, call, callee->function, all.count, &rewrite->arena))) {
        all.count++;
    }
    return all;
}

bool expansion_write(Rewrite *rewrite, const Callee *callee, const Code *call, Span object) {
    Expansion expansion = {.rewrite = rewrite,
                           .changes = {.graph = rewrite->graph},
                           .callee = callee,
                           .source = callee->body->source,
                           .call = call,
                           .arguments = arguments_of(rewrite, callee, call)};
    const Codes *statements = &callee->body->children;
    if (statements->count && (*array_last(statements))->kind == CODE_RETURN) {
        expansion.ending = *array_last(statements);
        expansion.result = expansion.ending->children.count ? expansion.ending->children.items[0] : NULL;
    }
    bool is_written = callee->body->kind == CODE_BLOCK && generics_bind(&expansion) &&
                      bindings_bind_parameters(&expansion) && write_call(&expansion, object);
    rewrite_free(&expansion.changes);
    return is_written;
}
