/* Calls the one override of a virtual method directly, and takes the method out of the base class.
 * The casts make the calls longer, but the override can then be inlined. Each proposal uses up a `virtual`.
 */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool call_directly(Rewrite *rewrite, const Use *use, const Decl *class) {
    Span object = meaning_object_span(use);
    size_t access = meaning_token(use) - 1;
    if (!use_call(use) || span_is_empty(object) ||
        !meaning_is_declared_at(rewrite->graph, class, use->source, use->span.start)) {
        return false;
    }
    /* The star sees through smart pointers too. */
    const char *star = lexical_is(use->source, access, "->") ? "*" : "";
    rewrite_replace(rewrite, use->source, (Span){object.start, object.start},
                    arena_format(&rewrite->arena, "((%s &)%s", class->qualified, star));
    rewrite_replace(rewrite, use->source, lexical_span(use->source, access, access + 1), ").");
    return true;
}

/* Whether an object may run the base's own method: one of the base itself, or of another heir. */
static bool has_other_objects(const DeclGraph *graph, const Decl *base, const Decl *heir) {
    array_each (decl, &graph->decls) {
        array_each (inherited, &(*decl)->base_classes) {
            if (*inherited == base && *decl != heir) {
                return true;
            }
        }
    }
    array_each (use, &base->uses) {
        const Decl *owner = (*use)->owner;
        size_t after = meaning_token(*use) + 1;
        if (owner != heir && !(owner && owner->scope == base) &&
            !lexical_is((*use)->source, after, "* & ::") &&
            (!lexical_is((*use)->source, after, "> >>") || lexical_is((*use)->source, after + 1, "("))) {
            return true;
        }
    }
    return false;
}

static bool devirtualize(Rewrite *rewrite, const Decl *method) {
    if (method->kind != DECL_METHOD || method->overriders.count != 1 || method->overrides.count ||
        decl_is(method, DECL_IS_OPERATOR | DECL_OVERRIDES_SYSTEM) || meaning_has_hidden_use(method)) {
        return false;
    }
    const Decl *override = method->overriders.items[0];
    if (override->overriders.count || !meaning_is_plain_class(override->scope) ||
        (!decl_is(method, DECL_IS_PURE) &&
         has_other_objects(rewrite->graph, method->scope, override->scope))) {
        return false;
    }
    Uses uses = meaning_written_uses(rewrite->graph, method, &rewrite->arena);
    array_each (use, &uses) {
        if (!call_directly(rewrite, *use, override->scope)) {
            return false;
        }
    }
    array_each (slot, &override->redeclarations) {
        const Decl *decl = *slot;
        Span head = {decl->whole.start, span_is_empty(decl->body) ? decl->whole.end : decl->body.start};
        rewrite_delete_words(rewrite, decl->source, head, "virtual override final");
    }
    rewrite_delete_entity(rewrite, method);
    rewrite->may_grow = true;
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, devirtualize);
}

const Pass pass_overrides = {.name = "overrides", .may_grow = true, .propose = propose};
