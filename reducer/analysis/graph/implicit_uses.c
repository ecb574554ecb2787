/* libclang shows no call of a destructor, of a member's constructor, or from within a system template, so a
 * class keeps the members that can be called in those ways. */
#include "analysis/graph/implicit_uses.h"

#include "analysis/graph/signature.h"
#include "program/lexical.h"

static bool is_live(const Liveness *liveness, const Decl *decl) {
    if (decl->kind != DECL_NAMESPACE) {
        return liveness->marks[decl->index];
    }
    array_each (block, &decl->entity->redeclarations) {
        if (liveness->marks[(*block)->index]) {
            return true;
        }
    }
    return false;
}

/* For what the compiler finds by its types: whether its head names something needed, or nothing at all. */
static bool concerns_live(const Liveness *liveness, const Decl *decl) {
    Span head = {decl->whole.start, span_is_empty(decl->body) ? decl->whole.end : decl->body.start};
    Uses uses = graph_uses_in(liveness->graph, decl->source, head);
    bool names_any = false, names_live = false, names_dead_namespace = false;
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (target->kind == DECL_NAMESPACE) {
            names_dead_namespace |= !is_live(liveness, target);
        } else if (target->kind <= DECL_FIELD) {
            names_any = true;
            names_live |= is_live(liveness, target);
        }
    }
    return names_any ? names_live : !names_dead_namespace;
}

static bool is_deleted(const Decl *function) {
    return lexical_is(function->source, lexical_index(function->source, function->whole.end) - 2, "delete");
}

/* Whether objects of the class can be made where no constructor is named: as members, or by a template. */
static bool is_made_unseen(const Liveness *liveness, const Decl *class) {
    static const char argument_ends[] = "> >> >>> , <";
    array_each (slot, &class->entity->uses) {
        const Use *use = *slot;
        const Decl *item = decl_item(use->owner);
        if (item && liveness->marks[item->index] && is_present(liveness, use) &&
            (item->kind == DECL_FIELD || item->kind <= DECL_ALIAS || use->is_implicit || use->is_guess ||
             lexical_is(use->source, lexical_index(use->source, use->span.end), argument_ends))) {
            return true;
        }
    }
    return false;
}

static bool is_copy_constructor(const Liveness *liveness, const Decl *decl) {
    return decl->parameters.count == 1 && decl->parameters.items[0]->type->is_reference &&
           graph_declared(liveness->graph, decl->parameters.items[0]->type->declared) == decl->scope->entity;
}

/* In a class template, clang does not take the friend for the function that it is. */
static bool befriends_live_function(const Liveness *liveness, const Decl *decl) {
    if (!decl_is_function(decl) || decl->body_code ||
        !lexical_has(decl->source, (Span){decl->whole.start, decl->name_span.start}, "friend")) {
        return false;
    }
    array_each (other, &liveness->graph->decls) {
        if (liveness->marks[(*other)->index] && (*other)->body_code &&
            string_equal((*other)->name, decl->name)) {
            return true;
        }
    }
    return false;
}

static LiveMark member_mark(const Liveness *liveness, const Decl *decl) {
    static const char *const protocol[] = {"begin",
                                           "end",
                                           "get",
                                           "lock",
                                           "unlock",
                                           "allocate",
                                           "deallocate",
                                           "size",
                                           "data",
                                           "value_type",
                                           "pointer",
                                           "reference",
                                           "type",
                                           "result_type",
                                           "difference_type",
                                           "iterator_category",
                                           NULL};
    array_each (overridden, &decl->entity->overrides) {
        if (liveness->marks[(*overridden)->index]) {
            return NAMED;
        }
    }
    if (decl->kind == DECL_FIELD || !*decl->name || decl_is(decl, DECL_OVERRIDES_SYSTEM)) {
        return NAMED;
    }
    if (decl_is_function(decl) && is_deleted(decl)) {
        return UNMARKED;
    }
    if (decl->kind == DECL_CONSTRUCTOR) {
        return is_copy_constructor(liveness, decl) || is_made_unseen(liveness, decl->scope) ? PRESUMED
                                                                                            : UNMARKED;
    }
    return decl->kind == DECL_DESTRUCTOR || decl_is(decl, DECL_IS_OPERATOR) ||
                   string_among(decl->name, protocol)
               ? PRESUMED
               : UNMARKED;
}

static bool awaits_class(const Liveness *liveness, const Decl *decl) {
    if (liveness->guesses == GUESSES_ALL ||
        (decl->kind != DECL_FUNCTION && !decl_is(decl, DECL_IS_SPECIALIZATION))) {
        return false;
    }
    Decls classes = signature_classes(liveness->graph, decl);
    bool awaits = false;
    array_each (class, &classes) {
        awaits |= decl_item(*class) == *class && !liveness->marks[(*class)->index];
    }
    array_free(&classes);
    return awaits;
}

static bool awaits_what_it_names(const Liveness *liveness, const Decl *decl) {
    if (liveness->guesses == GUESSES_ALL || !signature_is_using(decl)) {
        return false;
    }
    Decls targets = signature_brought_in(liveness->graph, decl);
    bool awaits = targets.count > 0;
    array_each (target, &targets) {
        awaits &= !liveness->marks[(*target)->index];
    }
    array_free(&targets);
    return awaits;
}

static bool has_part(const char *name, const Source *source, size_t at) {
    Span word = lexical_token(source, at)->span;
    size_t size = word.end - word.start, whole = strlen(name);
    const char *text = source->text + word.start;
    if (!lexical_is_word(source, at) || size < 2 || size >= whole) {
        return false;
    }
    bool may_end = text[0] == '_' || lexical_is(source, at - 1, "##");
    return (may_end && memcmp(name + whole - size, text, size) == 0) ||
           (lexical_is(source, at + 1, "##") && memcmp(name, text, size) == 0);
}

/* Whether a needed macro seems to paste that name together, as JOIN(BACKEND, _DEVICE) or LEVEL_##n do. */
static bool may_be_pasted(const Liveness *liveness, const char *name) {
    array_each (slot, &liveness->macros) {
        const Decl *macro = *slot;
        const Source *source = macro->source;
        for (size_t at = lexical_index(source, macro->body.start);
             at < lexical_index(source, macro->body.end); at++) {
            if (has_part(name, source, at)) {
                return true;
            }
        }
    }
    return false;
}

LiveMark implicit_use_mark(const Liveness *liveness, const Decl *decl) {
    const Decl *scope = decl->scope, *class = class_of(decl);
    if ((class && !liveness->marks[class->index]) || awaits_class(liveness, decl) ||
        awaits_what_it_names(liveness, decl)) {
        return UNMARKED;
    }
    if (decl->parent && decl->parent->kind == DECL_CLASS && liveness->marks[decl->parent->index] &&
        befriends_live_function(liveness, decl)) {
        return PRESUMED;
    }
    if (liveness->guessed[decl->entity->index]) {
        return NAMED;
    }
    if (scope && !is_block(scope) && !liveness->marks[scope->index]) {
        return UNMARKED;
    }
    if (decl->kind == DECL_MACRO) {
        /* A switch, such as NDEBUG, which only a system header may read. */
        bool is_switch =
            span_is_empty(decl->parameter_list) && (span_is_empty(decl->body) || decl->name[0] == '_');
        return is_switch || may_be_pasted(liveness, decl->name) ? PRESUMED : UNMARKED;
    }
    if (decl->primary) {
        return liveness->marks[decl->primary->index] ? PRESUMED : UNMARKED;
    }
    if (decl->kind == DECL_OTHER || decl_is(decl, DECL_IS_SPECIALIZATION) ||
        (decl->kind == DECL_FUNCTION && decl_is(decl, DECL_IS_OPERATOR))) {
        return concerns_live(liveness, decl) ? PRESUMED : UNMARKED;
    }
    if (!scope || is_block(scope)) {
        return UNMARKED;
    }
    return scope->kind != DECL_CLASS || decl_is(decl, DECL_FROM_MACRO) ? NAMED : member_mark(liveness, decl);
}
