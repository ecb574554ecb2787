/* Takes an update into the declaration just before it: `char *p = pool; p += 4;` becomes
 * `char *p = pool + 4;`. A variable that is then never written can give way to its value. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool is_candidate(const Decl *local) {
    TypeKind kind = local->type->kind;
    return local->kind == DECL_LOCAL && local->uses.count && span_is_empty(local->group) &&
           !decl_is(local, DECL_IS_STATIC | DECL_IS_SHARED) && !local->type->is_reference &&
           (kind == TYPE_INTEGER || kind == TYPE_FLOAT || kind == TYPE_POINTER) &&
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

static bool fold(Rewrite *rewrite, const Decl *local) {
    if (!is_candidate(local)) {
        return false;
    }
    const Source *source = local->source;
    const Use *first = local->uses.items[0];
    const Code *value = meaning_value_of(rewrite->graph, local), *update = code_statement(first->code);
    size_t name = meaning_token(first);
    if (!value || !has_own_type(local, value) || !update || update->kind != CODE_ASSIGNMENT ||
        update->role != ROLE_STATEMENT || update->children.count != 2 || first->is_implicit ||
        name != lexical_index(source, local->whole.end) ||
        !lexical_is(source, name + 1, "+= -= *= /= %= &= |= ^= <<= >>=") ||
        (local->uses.count > 1 && span_contains(update->span, local->uses.items[1]->span)) ||
        meaning_has_effects(rewrite->graph, source, value->span) ||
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

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, fold);
}

const Pass pass_updates = {
    .name = "updates", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
