/* Makes one variable of a local and the copy that takes over from it, as in `auto mesh = mesh_;`. An inlined
 * function leaves those for its result and its parameters. A copy under another name may be the mistake. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    while (length && name[length - 1] == '_') {
        length--;
    }
    return length;
}

static bool is_plain_local(const Decl *decl) {
    return decl && decl->kind == DECL_LOCAL && !decl->type->is_reference && decl->type->kind != TYPE_ARRAY &&
           !decl_is(decl, DECL_IS_STATIC | DECL_IS_SHARED) && !meaning_has_hidden_use(decl);
}

/* Through a pointer or a reference, the first might be read after the copy has changed. */
static bool may_be_pointed_to(const Decl *local) {
    bool may = false;
    array_each (use, &local->uses) {
        const Code *code = (*use)->code;
        may |= !code || lexical_is(local->source, meaning_token(*use) - 1, "&") ||
               (code->role == ROLE_INITIALIZER && code->owner->type->is_reference);
    }
    return may;
}

static bool takes_over(const Decl *copy, const Decl *first, const Code *value) {
    size_t length = stem_length(copy->name);
    return length == stem_length(first->name) && strncmp(copy->name, first->name, length) == 0 &&
           (*array_last(&first->uses))->code == value && !may_be_pointed_to(first) &&
           !first->type->is_const && string_equal(copy->type->canonical, first->type->canonical);
}

static void rename_uses(Rewrite *rewrite, const Decl *local, const char *name, const Code *spared) {
    array_each (use, &local->uses) {
        if (!(*use)->is_implicit && (*use)->code != spared) {
            rewrite_replace(rewrite, (*use)->source, (*use)->span, name);
        }
    }
}

static bool join(Rewrite *rewrite, const Decl *copy) {
    const DeclGraph *graph = rewrite->graph;
    const Source *source = copy->source;
    const Code *value =
        is_plain_local(copy) && span_is_empty(copy->group) ? meaning_value_of(graph, copy) : NULL;
    const Decl *first = value && value->kind == CODE_NAME ? value->target : NULL;
    const Code *second = value ? code_statement(value) : NULL;
    const Code *declaration = is_plain_local(first) ? graph_code_at(graph, source, first->whole) : NULL;
    if (!declaration || !second || declaration->parent != second->parent ||
        second->parent->kind != CODE_BLOCK || !takes_over(copy, first, value)) {
        return false;
    }
    rewrite_delete(rewrite, source, second->span);
    if (strlen(first->name) < strlen(copy->name)) {
        rename_uses(rewrite, copy, first->name, NULL);
        return !lexical_has_bare(source, (Span){second->span.end, second->parent->span.end}, first->name);
    }
    rewrite_replace(rewrite, source, first->name_span, copy->name);
    rename_uses(rewrite, first, copy->name, value);
    return !lexical_has_bare(source, (Span){first->whole.start, second->span.start}, copy->name);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, join);
}

const Pass pass_copies = {
    .name = "copies", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
