/* Joins a local's declaration and its first assignment: `int n = 1; f(); n = 2;` becomes `f(); int n = 2;`,
 * and `char *p = pool; p += 4;` becomes `char *p = pool + 4;`. Inlined constructors leave such pairs, and a
 * variable that is then never written can give way to its value. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool is_candidate(const DeclGraph *graph, const Decl *local) {
    return local->kind == DECL_LOCAL && local->uses.count && !local->uses.items[0]->is_implicit &&
           span_is_empty(local->group) && !decl_is(local, DECL_IS_STATIC | DECL_IS_SHARED) &&
           !local->type->is_reference && !lexical_has(local->source, local->type_span, "auto") &&
           !meaning_has_effects(graph, local->source, local->initializer);
}

static bool declare_at(Rewrite *rewrite, const Decl *local, const Code *assignment) {
    const Use *first = local->uses.items[0];
    const Code *declaration = graph_code_at(rewrite->graph, local->source, local->whole);
    if (local->type->kind == TYPE_ARRAY ||
        (local->type->kind == TYPE_CLASS && !meaning_is_plain_data(rewrite->graph, local->type)) ||
        !declaration || declaration->role != ROLE_STATEMENT || assignment->parent != declaration->parent ||
        assignment->span.start != first->span.start) {
        return false;
    }
    rewrite_delete(rewrite, local->source, local->whole);
    rewrite_replace(
        rewrite, first->source, first->span,
        lexical_spelling(local->source, (Span){local->whole.start, local->name_span.end}, &rewrite->arena));
    return true;
}

static bool is_initialized_scalar(const Decl *local) {
    TypeKind kind = local->type->kind;
    return (kind == TYPE_INTEGER || kind == TYPE_FLOAT || kind == TYPE_POINTER) &&
           lexical_is(local->source, lexical_index(local->source, local->initializer.start), "=") &&
           !lexical_has(local->source, local->whole, "auto volatile");
}

/* `p += 4` must step by the variable's type, and `n /= 2` start from what that could hold. */
static bool has_own_type(const Decl *local, const Code *value) {
    const char *own = local->type->canonical, *given = value->type->canonical;
    size_t element = strcspn(given, "[");
    return value->type->kind == TYPE_ARRAY
               ? strncmp(own, given, element) == 0 && string_equal(own + element + (own[element] == ' '), "*")
               : string_equal(own, given);
}

static void write_operand(Rewrite *rewrite, const Code *operand) {
    bool is_primary =
        operand->kind == CODE_NAME || operand->kind == CODE_LITERAL || operand->kind == CODE_MEMBER ||
        (operand->kind == CODE_CALL && !string_starts(operand->name ? operand->name : "", "operator"));
    rewrite_write(rewrite, is_primary ? "" : "(");
    rewrite_copy(rewrite, operand->source, operand->span);
    rewrite_write(rewrite, is_primary ? "" : ")");
}

static bool fold(Rewrite *rewrite, const Decl *local, const Code *update) {
    const Source *source = local->source;
    const Code *value = is_initialized_scalar(local) ? meaning_value_of(rewrite->graph, local) : NULL;
    size_t name = meaning_token(local->uses.items[0]);
    if (!value || !has_own_type(local, value) || update->kind != CODE_ASSIGNMENT ||
        update->role != ROLE_STATEMENT || update->children.count != 2 ||
        name != lexical_index(source, local->whole.end) ||
        !lexical_is(source, name + 1, "+= -= *= /= %= &= |= ^= <<= >>=") ||
        meaning_has_effects(rewrite->graph, source, update->children.items[1]->span)) {
        return false;
    }
    const char *operation = lexical_text(source, name + 1, &rewrite->arena);
    rewrite_begin(rewrite, source, value->span);
    write_operand(rewrite, value);
    rewrite_write(rewrite, arena_copy(&rewrite->arena, operation, strlen(operation) - 1));
    write_operand(rewrite, update->children.items[1]);
    rewrite_delete(rewrite, source, update->span);
    return true;
}

static bool join(Rewrite *rewrite, const Decl *local) {
    const Use *first = is_candidate(rewrite->graph, local) ? local->uses.items[0] : NULL;
    const Code *statement = first ? code_statement(first->code) : NULL;
    if (!statement || (local->uses.count > 1 && span_contains(statement->span, local->uses.items[1]->span))) {
        return false;
    }
    return lexical_is(first->source, meaning_token(first) + 1, "=") ? declare_at(rewrite, local, statement)
                                                                    : fold(rewrite, local, statement);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, join);
}

const Pass pass_assignments = {
    .name = "assignments", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
