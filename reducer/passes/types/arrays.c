/* Replaces an array by its element, where it has only one or only the first is ever named. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

/* The brackets that open at the token, or an empty span. */
static Span subscript_at(const Source *source, size_t open) {
    return lexical_is(source, open, "[") ? lexical_span(source, open, lexical_closing(source, open) + 1)
                                         : (Span){0};
}

static bool holds_only(const Source *source, Span brackets, const char *number) {
    return lexical_count(source, brackets) == 3 && lexical_has(source, brackets, number);
}

static bool to_element(Rewrite *rewrite, const Decl *array) {
    if (!decl_is_variable(array) || array->kind == DECL_PARAMETER || meaning_has_hidden_use(array)) {
        return false;
    }
    bool has_one = false;
    array_each (slot, &array->redeclarations) {
        const Decl *decl = *slot;
        Span dimension = subscript_at(decl->source, lexical_index(decl->source, decl->name_span.end));
        if (lexical_count(decl->source, dimension) < 3 || lexical_has(decl->source, decl->initializer, ",")) {
            return false;
        }
        has_one = holds_only(decl->source, dimension, "1");
        rewrite_delete(rewrite, decl->source, dimension);
    }
    Uses uses = meaning_written_uses(rewrite->graph, array, &rewrite->arena);
    array_each (slot, &uses) {
        const Use *use = *slot;
        Span subscript = subscript_at(use->source, meaning_token(use) + 1);
        if (holds_only(use->source, subscript, "0")) {
            rewrite_delete(rewrite, use->source, subscript);
        } else if (has_one && use->code && use->code->role == ROLE_ARGUMENT) {
            rewrite_replace(rewrite, use->source, (Span){use->code->span.start, use->code->span.start}, "&");
        } else {
            return false;
        }
    }
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, to_element);
}

const Pass pass_arrays = {.name = "arrays", .propose = propose};
