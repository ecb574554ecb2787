/* Takes away a class that only holds data: one with a single field becomes that field's type, and the fields
 * of one with a single local object become locals. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

/* As `operator cudaStream_t() { return handle; }` beside that one field, which then does as well. */
static bool only_gives_field(const Decl *class, const Decl *member) {
    const Decl *field = class->children.items[0];
    const Source *source = member->source;
    size_t open = lexical_index(source, member->body.start);
    return class->children.count == 2 && member->kind == DECL_METHOD && decl_is(member, DECL_IS_OPERATOR) &&
           lexical_is_word(source, lexical_index(source, member->name_span.start) + 1) &&
           !span_is_empty(member->body) && string_equal(member->type->canonical, field->type->canonical) &&
           lexical_is(source, open + 1, "return") && lexical_equals(source, open + 2, field->name) &&
           lexical_closing(source, open) == open + 4;
}

static bool holds_only_data(const Decl *class) {
    if (!meaning_is_plain_class(class) || class->bases.count || !class->children.count ||
        lexical_has(class->source, class->whole, "alignas __align__ __attribute__ :")) {
        return false;
    }
    array_each (member, &class->children) {
        bool is_data = (*member)->kind == DECL_FIELD && !span_is_empty((*member)->type_span) &&
                       !meaning_has_hidden_use(*member);
        if (!is_data && !only_gives_field(class, *member)) {
            return false;
        }
    }
    return true;
}

/* What follows the name, up to the initialiser: "[15]". */
static Span dimensions_of(const Decl *variable) {
    size_t first = lexical_index(variable->source, variable->name_span.end), end = first;
    while (lexical_is(variable->source, end, "[")) {
        end = lexical_closing(variable->source, end) + 1;
    }
    return lexical_span(variable->source, first, end);
}

/* The variable that the use gives its type to, or NULL. */
static const Decl *typed_by(const Use *use) {
    const Decl *owner = use->owner;
    return owner && decl_is_variable(owner) && span_contains(owner->type_span, use->span) ? owner : NULL;
}

static void declare_as_field(Rewrite *rewrite, const Decl *object, const Decl *field, const char *stars) {
    rewrite_replace(rewrite, object->source, object->name_span,
                    arena_format(&rewrite->arena, "%s%s", stars, object->name));
    rewrite_copy(rewrite, field->source, dimensions_of(field));
    rewrite_copy(rewrite, field->source, span_is_empty(object->initializer) ? field->initializer : (Span){0});
}

/* In `Wrapper a, b;`, b needs its own `*`, dimensions and default value. False unless it is a plain object.
 */
static bool declare_rest_of_group(Rewrite *rewrite, const Decl *first, const Decl *field) {
    const char *stars = "";
    for (size_t at = lexical_index(field->source, field->type_span.end);
         lexical_is(field->source, at - 1, "*"); at--) {
        stars = arena_format(&rewrite->arena, "%s*", stars);
    }
    array_each (slot, &rewrite->graph->decls) {
        const Decl *other = *slot;
        if (other == first || other->source != first->source || span_is_empty(other->group) ||
            other->group.start != first->group.start) {
            continue;
        }
        if (other->type->kind != TYPE_CLASS || other->type->is_reference) {
            return false;
        }
        declare_as_field(rewrite, other, field, stars);
    }
    return true;
}

static bool replace_type(Rewrite *rewrite, const Decl *field, const Use *use) {
    const Decl *variable = typed_by(use);
    Span dimensions = dimensions_of(field), name = meaning_qualified_span(use);
    size_t keyword = lexical_index(use->source, name.start) - 1;
    if (lexical_is(use->source, keyword, "struct class")) {
        name.start = lexical_span(use->source, keyword, keyword + 1).start;
    }
    bool is_object = variable && variable->kind != DECL_PARAMETER && variable->type->kind == TYPE_CLASS &&
                     !variable->type->is_reference;
    if (!is_object && !span_is_empty(dimensions)) {
        return false;
    }
    rewrite_replace(rewrite, use->source, name, "");
    rewrite_copy(rewrite, field->source, field->type_span);
    /* The `const` of `const Wrapper &w` must not come to mean what a pointer within it points to. */
    size_t before = lexical_index(use->source, name.start) - 1;
    if (field->type->kind == TYPE_POINTER && lexical_is(use->source, before, "const")) {
        rewrite_write(rewrite, "const");
        rewrite_delete(rewrite, use->source, lexical_span(use->source, before, before + 1));
    }
    if (is_object) {
        declare_as_field(rewrite, variable, field, "");
    }
    return !variable || span_is_empty(variable->group) || declare_rest_of_group(rewrite, variable, field);
}

/* Whether an object would lose the field's default value: only a variable without an initialiser can take it.
 */
static bool loses_default(const DeclGraph *graph, const Decl *class, const Uses *uses) {
    array_each (use, uses) {
        const Decl *variable = typed_by(*use);
        size_t name = meaning_token(*use);
        if (lexical_is((*use)->source, name + 1, "> >> ,") || lexical_is((*use)->source, name - 1, "new") ||
            (variable && variable->type->kind == TYPE_ARRAY)) {
            return true;
        }
    }
    array_each (slot, &graph->codes) {
        const Code *code = *slot;
        size_t end = lexical_index(code->source, meaning_span(code).end);
        if (code->kind != CODE_CALL && code->type->kind == TYPE_CLASS &&
            graph_declared(graph, code->type->declared) == class &&
            lexical_is(code->source, end - 2, "( {") && lexical_is(code->source, end - 1, ") }")) {
            return true;
        }
    }
    return false;
}

static bool unwrap(Rewrite *rewrite, const Decl *class) {
    const Decl *field = class->children.items[0];
    Uses uses = meaning_written_uses(rewrite->graph, class, &rewrite->arena);
    if (!span_is_empty(field->initializer) && loses_default(rewrite->graph, class, &uses)) {
        return false;
    }
    array_each (use, &uses) {
        if (!replace_type(rewrite, field, *use)) {
            return false;
        }
    }
    Uses accesses = meaning_written_uses(rewrite->graph, field, &rewrite->arena);
    array_each (use, &accesses) {
        const Source *source = (*use)->source;
        size_t name = meaning_token(*use);
        if (source == class->source && span_contains(class->whole, (*use)->span)) {
            continue;
        }
        if (!lexical_is(source, name - 1, ". ->")) {
            return false;
        }
        rewrite_replace(rewrite, source, lexical_span(source, name - 1, name + 1),
                        lexical_is(source, name - 1, ".") ? "" : "[0]");
    }
    return uses.count > 0;
}

/* The field's own name, unless the function has another use for it. */
static const char *local_name(Rewrite *rewrite, const Decl *object, const Decl *field) {
    return lexical_has_bare(object->source, decl_function(object)->whole, field->name)
               ? arena_format(&rewrite->arena, "%s_%s", object->name, field->name)
               : field->name;
}

static bool declare_fields(Rewrite *rewrite, const Decl *class, const Decl *object) {
    const Decl *function = decl_function(object);
    Codes codes = graph_codes_in(rewrite->graph, object->source, object->initializer);
    Codes values = codes.count && codes.items[0]->kind == CODE_LIST ? codes.items[0]->children : (Codes){0};
    if (!function || (codes.count && codes.items[0]->kind != CODE_LIST) ||
        lexical_has(object->source, (Span){object->whole.start, object->name_span.start},
                    "static __shared__")) {
        return false;
    }
    rewrite_begin(rewrite, object->source, object->whole);
    for (size_t i = 0; i < class->children.count; i++) {
        const Decl *field = class->children.items[i];

        Span dimensions = dimensions_of(field);
        rewrite_write(rewrite, span_is_empty(field->group)
                                   ? lexical_spelling(field->source, field->type_span, &rewrite->arena)
                                   : field->type->spelling);
        rewrite_write(rewrite, local_name(rewrite, object, field));
        rewrite_copy(rewrite, field->source, dimensions);
        if (i < values.count) {
            rewrite_write(rewrite, "=");
            rewrite_copy(rewrite, object->source, values.items[i]->span);
        } else if (span_is_empty(field->initializer)) {
            rewrite_write(rewrite, codes.count ? "{}" : "");
        } else {
            rewrite_copy(rewrite, field->source, field->initializer);
        }
        rewrite_write(rewrite, ";\n");
    }
    return true;
}

static bool dissolve(Rewrite *rewrite, const Decl *class) {
    Uses uses = meaning_written_uses(rewrite->graph, class, &rewrite->arena);
    const Decl *object = uses.count == 1 ? typed_by(uses.items[0]) : NULL;
    if (!object || object->kind != DECL_LOCAL || object->type->kind != TYPE_CLASS ||
        !span_is_empty(object->group) || !declare_fields(rewrite, class, object)) {
        return false;
    }
    Uses accesses = meaning_written_uses(rewrite->graph, object, &rewrite->arena);
    array_each (use, &accesses) {
        size_t name = meaning_token(*use);
        Uses fields =
            graph_uses_in(rewrite->graph, (*use)->source, lexical_span((*use)->source, name + 2, name + 3));
        if (!lexical_is((*use)->source, name + 1, ".") || !fields.count) {
            return false;
        }
        rewrite_replace(rewrite, (*use)->source, lexical_span((*use)->source, name, name + 3),
                        local_name(rewrite, object, fields.items[0]->target));
    }
    return true;
}

static bool take_away(Rewrite *rewrite, const Decl *class) {
    if (!holds_only_data(class)) {
        return false;
    }
    rewrite_delete_entity(rewrite, class);
    return class->children.count == 1 || (*array_last(&class->children))->kind != DECL_FIELD
               ? unwrap(rewrite, class)
               : dissolve(rewrite, class);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, take_away);
}

const Pass pass_wrappers = {
    .name = "wrappers", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
