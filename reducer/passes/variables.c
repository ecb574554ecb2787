/* Puts the value of a variable that is never written in the place of its uses: a constant anywhere, and a
 * local's initialiser where nothing can have changed it on the way. */
#include "analysis/scan.h"
#include "passes/meaning.h"
#include "passes/rewrite.h"

/* The expression after `=`, or NULL. */
static const Code *value_of(const Graph *graph, const Decl *variable) {
    const Source *source = variable->source;
    size_t first = lexical_index(source, variable->initializer.start);
    size_t end = lexical_index(source, variable->initializer.end);
    if (span_is_empty(variable->initializer)) {
        return NULL;
    }
    Span span = lexical_span(source, first + 1, end - !lexical_is(source, first, "="));
    const Code *code = graph_code_at(graph, source, span);
    return code && span_equal(code->span, span) && code->kind != CODE_LIST ? code : NULL;
}

static bool is_candidate(const Graph *graph, const Decl *variable) {
    const Code *around = graph_code_at(graph, variable->source, variable->whole);
    bool is_statement = around && around->kind == CODE_DECLARATION && around->role == ROLE_STATEMENT;
    return (variable->kind == DECL_GLOBAL || (variable->kind == DECL_LOCAL && is_statement)) &&
           !decl_is(variable, DECL_IS_DEVICE | DECL_IS_SHARED | DECL_IS_TEMPLATE) &&
           span_is_empty(variable->group) && variable->type->kind != TYPE_ARRAY &&
           !meaning_has_hidden_use(variable) && !lexical_has(variable->source, variable->whole, "volatile");
}

static bool reads_only_settled(const Graph *graph, const Code *value) {
    Uses uses = graph_uses_in(graph, value->source, value->span);
    array_each (use, &uses) {
        if (decl_is_variable((*use)->target) && meaning_is_written_to((*use)->target)) {
            return false;
        }
    }
    return !meaning_has_effects(graph, value->source, value->span) &&
           !lexical_has(value->source, value->span, "[");
}

static bool is_in_next_statement(const Decl *variable, const Use *use) {
    const Code *statement = code_statement(use->code);
    return statement && statement->kind != CODE_LOOP &&
           lexical_index(use->source, statement->span.start) ==
               lexical_index(use->source, variable->whole.end);
}

static bool can_move(const Graph *graph, const Decl *variable, const Code *value, const Uses *uses) {
    if (value->kind == CODE_LITERAL || value->kind == CODE_LAMBDA) {
        return true;
    }
    return variable->kind == DECL_LOCAL &&
           (reads_only_settled(graph, value) ||
            (uses->count == 1 && is_in_next_statement(variable, uses->items[0])));
}

/* Where the value alone has another type, as the 0 of `float *p = 0` has, only a whole argument may do. */
static bool fits(const Decl *variable, const Code *value, const Use *use) {
    const Type *declared = variable->type, *own = value->type;
    bool is_argument = use->code &&
                       (use->code->role == ROLE_ARGUMENT || use->code->role == ROLE_CONFIGURATION) &&
                       use->code->kind == CODE_NAME;
    return is_argument || string_equal(declared->canonical, own->canonical) ||
           (declared->kind == TYPE_INTEGER && own->kind == TYPE_INTEGER) ||
           (declared->kind == TYPE_POINTER && own->kind == TYPE_ARRAY);
}

static bool put_value(Rewrite *rewrite, const Decl *variable) {
    const Graph *graph = rewrite->graph;
    const Code *value = decl_is_variable(variable) ? value_of(graph, variable) : NULL;
    if (!value || !is_candidate(graph, variable)) {
        return false;
    }
    Uses uses = meaning_written_uses(graph, variable, &rewrite->arena);
    bool is_changed = meaning_is_written_to(variable) && !variable->type->is_const &&
                      !variable->type->is_reference && value->kind != CODE_LAMBDA;
    bool is_folded = value->constant && value->kind != CODE_LITERAL;
    if (!uses.count || is_changed || (!is_folded && !can_move(graph, variable, value, &uses))) {
        return false;
    }
    array_each (use, &uses) {
        if (!fits(variable, value, *use) || !span_is_empty(meaning_object_span(*use))) {
            return false;
        }
        rewrite_begin(rewrite, (*use)->source, meaning_qualified_span(*use));
        if (is_folded) {
            rewrite_write(rewrite, value->constant);
        } else {
            rewrite_operand(rewrite, value->source, value->span);
        }
    }
    /* Text that was read is replaced rather than deleted, so that a change to it conflicts with this one. */
    if (!is_folded) {
        rewrite_replace(rewrite, variable->source, variable->whole, "");
    }
    rewrite_delete_entity(rewrite, variable);
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, put_value);
}

const Pass pass_variables = {.name = "variables", .style = PASS_TIDY, .propose = propose};
