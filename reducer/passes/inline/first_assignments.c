/* Declares a local where it is first assigned: `int n = 1; f(); n = 2;` becomes `f(); int n = 2;`.
 * Inlined constructors leave such pairs, and a variable that is then never written can give way to its value.
 */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool is_candidate(const DeclGraph *graph, const Decl *local) {
    return local->kind == DECL_LOCAL && local->uses.count && span_is_empty(local->group) &&
           !decl_is(local, DECL_IS_STATIC | DECL_IS_SHARED) && !local->type->is_reference &&
           local->type->kind != TYPE_ARRAY && !lexical_has(local->source, local->type_span, "auto") &&
           (local->type->kind != TYPE_CLASS || meaning_is_plain_data(graph, local->type)) &&
           !meaning_has_effects(graph, local->source, local->initializer);
}

static bool join(Rewrite *rewrite, const Decl *local) {
    if (!is_candidate(rewrite->graph, local)) {
        return false;
    }
    const Use *first = local->uses.items[0];
    const Code *declaration = graph_code_at(rewrite->graph, local->source, local->whole);
    const Code *assignment = code_statement(first->code);
    if (!declaration || !assignment || declaration->role != ROLE_STATEMENT ||
        assignment->parent != declaration->parent || assignment->span.start != first->span.start ||
        first->is_implicit || !lexical_is(first->source, meaning_token(first) + 1, "=") ||
        (local->uses.count > 1 && span_contains(assignment->span, local->uses.items[1]->span))) {
        return false;
    }
    rewrite_delete(rewrite, local->source, local->whole);
    rewrite_replace(
        rewrite, first->source, first->span,
        lexical_spelling(local->source, (Span){local->whole.start, local->name_span.end}, &rewrite->arena));
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, join);
}

const Pass pass_first_assignments = {
    .name = "first-assignments", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
