/* Drops a field that only initialisers fill, with its place in each of them; and a base class, whose members
 * move into the derived class if nothing else needs the base. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool drop_initializer(Rewrite *rewrite, const Use *use) {
    const Decl *constructor = use->owner;
    for (size_t i = 0; constructor && i < constructor->member_initializers.count; i++) {
        if (constructor->member_initializers.items[i].start == use->span.start) {
            rewrite_delete_after_colon(rewrite, use->source, &constructor->member_initializers, i);
            return true;
        }
    }
    return false;
}

static size_t field_index(const Decl *field) {
    size_t index = 0;
    array_each (member, &field->parent->children) {
        index += (*member)->kind == DECL_FIELD && (*member)->index < field->index;
    }
    return index + field->parent->bases.count;
}

static bool drop_field(Rewrite *rewrite, const Decl *field) {
    const DeclGraph *graph = rewrite->graph;
    if (field->kind != DECL_FIELD || !field->parent) {
        return false;
    }
    array_each (use, &field->uses) {
        if (!(*use)->is_guess && !drop_initializer(rewrite, *use)) {
            return false;
        }
    }
    array_each (slot, &graph->codes) {
        const Code *list = *slot;
        if (list->kind == CODE_LIST && list->type->kind == TYPE_CLASS &&
            graph_declared(graph, list->type->declared) == field->parent) {
            rewrite_delete_codes(rewrite, &list->children, selection_of(field_index(field)));
        }
    }
    rewrite_delete(rewrite, field->source, meaning_declarator_span(field));
    return true;
}

static bool is_overridden_in(const Decl *member, const Decl *class) {
    array_each (overrider, &member->entity->overriders) {
        if ((*overrider)->scope == class) {
            return true;
        }
    }
    return false;
}

static bool is_only_base_of(Rewrite *rewrite, const Decl *base, const Decl *class) {
    Uses uses = meaning_written_uses(rewrite->graph, base, &rewrite->arena);
    array_each (use, &uses) {
        const Decl *user = meaning_outermost((*use)->owner);
        if (user != class && user != base) {
            return false;
        }
    }
    array_each (member, &base->children) {
        if ((*member)->kind == DECL_CONSTRUCTOR || (*member)->entity != *member) {
            return false;
        }
    }
    return meaning_is_plain_class(base) && !base->bases.count;
}

static void take_members(Rewrite *rewrite, const Decl *base, const Decl *class) {
    rewrite_replace(rewrite, class->source, (Span){class->body.start, class->body.start + 1}, "{");
    array_each (slot, &base->children) {
        const Decl *member = *slot;
        Span text = span_is_empty(member->group) ? member->whole : member->group;
        if (member->kind != DECL_DESTRUCTOR && !is_overridden_in(member, class) &&
            text.start == member->whole.start) {
            rewrite_write(rewrite, "\n");
            rewrite_copy(rewrite, base->source, text);
        }
    }
    rewrite_write(rewrite, "\n");
    rewrite_delete_entity(rewrite, base);
}

static void drop_base(Rewrite *rewrite, const Decl *class, size_t index) {
    Uses named = graph_uses_in(rewrite->graph, class->source, class->bases.items[index]);
    rewrite_delete_after_colon(rewrite, class->source, &class->bases, index);
    if (class->bases.count == 1) {
        rewrite_delete_words(rewrite, class->source, class->body, "override final");
    }
    array_each (slot, &named) {
        const Decl *base = (*slot)->target;
        if (base->kind != DECL_CLASS || base == class) {
            continue;
        }
        array_each (use, &base->uses) {
            if (!(*use)->is_implicit && (*use)->owner && (*use)->owner->scope == class) {
                drop_initializer(rewrite, *use);
            }
        }
        if (is_only_base_of(rewrite, base, class)) {
            take_members(rewrite, base, class);
        }
        return;
    }
}

static void propose_fields(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, drop_field);
}

static void propose_bases(const PassInput *input, Proposals *out) {
    const DeclGraph *graph = analysis_graph(input->analysis);
    array_each (class, &graph->decls) {
        for (size_t i = 0; i < (*class)->bases.count; i++) {
            Rewrite rewrite = {.graph = graph};
            drop_base(&rewrite, *class, i);
            rewrite_finish(&rewrite, true, out);
        }
    }
}

const Pass pass_fields = {.name = "fields", .propose = propose_fields};
const Pass pass_bases = {.name = "bases", .propose = propose_bases};
