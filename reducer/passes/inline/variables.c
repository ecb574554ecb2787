/* Puts the value of a variable that is never written in the place of its uses: a constant anywhere, and a
 * local's initialiser where nothing can have changed it on the way. */
#include "passes/kit/conversion.h"
#include "passes/kit/meaning.h"
#include "passes/kit/motion.h"
#include "program/lexical.h"

static bool is_candidate(const DeclGraph *graph, const Decl *variable) {
    const Code *around = graph_code_at(graph, variable->source, variable->whole);
    bool is_statement = around && around->kind == CODE_DECLARATION && around->role == ROLE_STATEMENT;
    return (variable->kind == DECL_GLOBAL || (variable->kind == DECL_LOCAL && is_statement)) &&
           !decl_is(variable, DECL_IS_DEVICE | DECL_IS_SHARED | DECL_IS_TEMPLATE) &&
           variable->type->kind != TYPE_ARRAY && !span_is_empty(variable->initializer) &&
           !meaning_has_hidden_use(variable) && !lexical_has(variable->source, variable->whole, "volatile");
}

/* A temporary ends with its statement, and what it owns must not be needed after that. */
static bool may_end_early(const DeclGraph *graph, const Decl *variable, const Code *value, const Code *use) {
    const Type *type = variable->type;
    if (type->kind != TYPE_CLASS || meaning_is_path(value->source, value->span) ||
        meaning_is_plain_data(graph, type)) {
        return true;
    }
    const Code *statement = code_statement(use);
    const Code *declaration = code_statement(value);
    return statement && declaration && declaration->parent &&
           statement == *array_last(&declaration->parent->children);
}

static bool may_move(const DeclGraph *graph, const Decl *variable, Span value, const Use *use) {
    Binding binding = {variable->source, value, variable->type->is_reference, variable->whole.end};
    return variable->kind == DECL_LOCAL && !decl_is(variable, DECL_IS_STATIC) &&
           (variable->uses.count == 1 || !meaning_has_effects(graph, variable->source, value)) &&
           !meaning_is_hidden_at(graph, variable->source, value, use->source, use->span.start) &&
           motion_may_delay(graph, binding, use->code);
}

static bool put_expression(Rewrite *rewrite, const Decl *variable, const Code *value, const Use *use) {
    const DeclGraph *graph = rewrite->graph;
    bool is_constant =
        value->kind == CODE_LITERAL || conversion_literal(value, variable->type, use->code, &rewrite->arena);
    if (!conversion_is_possible(value, variable->type, use->code) ||
        !may_end_early(graph, variable, value, use->code) ||
        (!is_constant && !may_move(graph, variable, value->span, use))) {
        return false;
    }
    conversion_write(rewrite, value, variable->type, use->code);
    return true;
}

/* `dim3 block(8, 8);` gives `dim3(8, 8)`. */
static bool put_construction(Rewrite *rewrite, const Decl *variable, const Use *use) {
    const Source *source = variable->source;
    if (!string_equal(variable->type->canonical, "dim3") ||
        source->text[variable->initializer.start] == '=' ||
        !may_move(rewrite->graph, variable, variable->initializer, use)) {
        return false;
    }
    rewrite_write(rewrite, variable->type->canonical);
    rewrite_write(rewrite, lexical_spelling(source, variable->initializer, &rewrite->arena));
    return true;
}

static bool put_value(Rewrite *rewrite, const Decl *variable) {
    const DeclGraph *graph = rewrite->graph;
    if (!decl_is_variable(variable) || !is_candidate(graph, variable)) {
        return false;
    }
    const Code *value = meaning_value_of(graph, variable);
    Uses uses = meaning_written_uses(graph, variable, &rewrite->arena);
    if (meaning_is_written(variable) && !variable->type->is_const && !variable->type->is_reference &&
        !(value && value->kind == CODE_LAMBDA)) {
        return false;
    }
    array_each (use, &uses) {
        rewrite_begin(rewrite, (*use)->source, meaning_qualified_span(*use));
        if (!span_is_empty(meaning_object_span(*use)) ||
            !(value ? put_expression(rewrite, variable, value, *use)
                    : put_construction(rewrite, variable, *use))) {
            return false;
        }
    }
    /* Text that was read is replaced rather than deleted, so that a change to it conflicts with this one. */
    array_each (decl, &variable->redeclarations) {
        rewrite_replace(rewrite, (*decl)->source, meaning_declarator_span(*decl), "");
    }
    return uses.count > 0;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, put_value);
}

const Pass pass_variables = {
    .name = "variables", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
