/* Turns into a function a method that needs no object, or one that is all that keeps its class from being a
 * single field; a class that is nothing but a constructor, whose objects nobody names; and, where the build
 * fails, an unused class that is nothing but a method. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

/* The class's field, if it has nothing else but the method. The function takes it in place of the object.
 * That adds tokens, which `wrappers` more than wins back. */
static const Decl *lone_field(const Decl *method) {
    const Decl *class = method->scope;
    if (method->kind != DECL_METHOD || decl_is(method, DECL_IS_STATIC) || class->bases.count ||
        class->children.count != 2) {
        return NULL;
    }
    const Decl *field = class->children.items[class->children.items[0]->entity == method];
    return field->kind == DECL_FIELD && decl_is(field, DECL_IS_PUBLIC) && field->type->kind != TYPE_ARRAY &&
                   !field->type->is_reference && !span_is_empty(field->type_span)
               ? field
               : NULL;
}

/* Apart from the `field` that it is given, if any. */
static bool needs_class(const DeclGraph *graph, const Decl *decl, const Decl *field) {
    Uses uses = graph_uses_in(graph, decl->source, decl->whole);
    array_each (use, &uses) {
        if (!span_contains(decl->qualifier, (*use)->span) &&
            ((*use)->target == decl->scope || (!field && meaning_is_bare_member(*use)))) {
            return true;
        }
    }
    return lexical_has(decl->source, decl->whole, "this") || decl->member_initializers.count;
}

static bool is_free_standing(const DeclGraph *graph, const Decl *method, const Decl *field) {
    if (!method->body_code || !meaning_is_plain_class(method->scope) ||
        meaning_outermost(method->scope) != method->scope ||
        decl_is(method, DECL_IS_VIRTUAL | DECL_IS_OPERATOR | DECL_IS_TEMPLATE)) {
        return false;
    }
    array_each (decl, &method->redeclarations) {
        if (needs_class(graph, *decl, field) || span_is_empty((*decl)->parameter_list)) {
            return false;
        }
    }
    return true;
}

static bool is_all_of_unused_class(const Decl *method) {
    const Decl *class = method->scope;
    return method->kind == DECL_METHOD && class && class->children.count == 1 && !class->bases.count &&
           !class->uses.count;
}

/* The declaration within the class moves before it. A constructor needs `result` written before its name. */
static void move_out(Rewrite *rewrite, const Decl *decl, const char *result) {
    const Source *source = decl->source;
    uint32_t head_end = span_is_empty(decl->body) ? decl->whole.end : decl->body.start;
    rewrite_delete_words(rewrite, source, (Span){decl->parameter_list.end, head_end}, "const");
    rewrite_delete_words(rewrite, source, (Span){decl->whole.start, decl->name_span.start},
                         "static explicit");
    if (decl->parent != decl->scope) {
        rewrite_replace(rewrite, source, decl->qualifier, result);
        return;
    }
    uint32_t start = decl->scope->whole.start;
    rewrite_replace(rewrite, source, (Span){start, start},
                    !span_is_empty(decl->body) && meaning_is_header(rewrite->graph, source) ? "\ninline"
                                                                                            : "\n");
    rewrite_copy(rewrite, source, (Span){decl->whole.start, decl->name_span.start});
    rewrite_write(rewrite, result);
    rewrite_write(rewrite, decl->name);
    rewrite_copy(rewrite, source, (Span){decl->name_span.end, decl->whole.end});
    rewrite_write(rewrite, "\n");
    rewrite_delete(rewrite, source, decl->whole);
}

static bool call_without_object(Rewrite *rewrite, const Decl *method) {
    Uses uses = meaning_written_uses(rewrite->graph, method, &rewrite->arena);
    array_each (use, &uses) {
        if (!use_call(*use) ||
            meaning_has_effects(rewrite->graph, (*use)->source, meaning_object_span(*use))) {
            return false;
        }
        rewrite_delete(rewrite, (*use)->source, (Span){(*use)->code->span.start, (*use)->span.start});
    }
    return !meaning_has_hidden_use(method);
}

static bool pass_field(Rewrite *rewrite, const Decl *method, const Decl *field) {
    const char *comma = method->parameters.count ? "," : "";
    array_each (decl, &method->redeclarations) {
        Span list = (*decl)->parameter_list;
        rewrite_replace(rewrite, (*decl)->source, (Span){list.start, *comma ? list.start + 1 : list.end - 1},
                        "(");
        rewrite_write(rewrite, lexical_spelling(field->source, field->type_span, &rewrite->arena));
        rewrite_write(rewrite,
                      arena_format(&rewrite->arena, "%s&%s%s", decl_is(method, DECL_IS_CONST) ? "const " : "",
                                   field->name, comma));
    }
    Uses uses = meaning_written_uses(rewrite->graph, method, &rewrite->arena);
    array_each (use, &uses) {
        const Source *source = (*use)->source;
        Span object = meaning_object_span(*use);
        size_t name = meaning_token(*use);
        if (!use_call(*use) || !lexical_is(source, name + 1, "(") ||
            meaning_has_effects(rewrite->graph, source, object)) {
            return false;
        }
        rewrite_replace(rewrite, source,
                        (Span){(*use)->code->span.start, lexical_span(source, name + 1, name + 2).end},
                        arena_format(&rewrite->arena, "%s(", method->name));
        rewrite_copy(rewrite, source, object);
        rewrite_write(rewrite, field->name);
        rewrite_write(rewrite, lexical_is(source, name + 2, ")") ? "" : ",");
    }
    rewrite->may_grow = true;
    return !meaning_has_hidden_use(method);
}

static bool call_without_variable(Rewrite *rewrite, const Decl *constructor) {
    const Decl *class = constructor->scope;
    array_each (use, &constructor->uses) {
        const Decl *variable = (*use)->owner;
        if (!variable || variable->kind != DECL_LOCAL || variable->uses.count ||
            variable->type->kind != TYPE_CLASS || !use_call(*use)) {
            return false;
        }
        Codes arguments = meaning_arguments(use_call(*use), &rewrite->arena);
        rewrite_replace(rewrite, variable->source, variable->whole, class->qualified);
        rewrite_write(rewrite, "(");
        if (arguments.count) {
            rewrite_copy(rewrite, variable->source,
                         (Span){arguments.items[0]->span.start, (*array_last(&arguments))->span.end});
        }
        rewrite_write(rewrite, ");");
    }
    rewrite_delete_entity(rewrite, class);
    return class->children.count == 1 && !class->bases.count;
}

static bool to_function(Rewrite *rewrite, const Decl *method) {
    bool constructs = method->kind == DECL_CONSTRUCTOR;
    if (!constructs && method->kind != DECL_METHOD) {
        return false;
    }
    const Failure *failure = rewrite->input->failure;
    bool replaces_class = failure && failure->phase == PHASE_BUILD && is_all_of_unused_class(method);
    if (!method->uses.count && !replaces_class) {
        return false;
    }
    bool needs_object = !is_free_standing(rewrite->graph, method, NULL);
    const Decl *field = needs_object && method->scope ? lone_field(method) : NULL;
    if (needs_object && !(field && is_free_standing(rewrite->graph, method, field))) {
        return false;
    }
    array_each (decl, &method->redeclarations) {
        move_out(rewrite, *decl, constructs ? "void" : "");
    }
    if (replaces_class) {
        rewrite_delete_entity(rewrite, method->scope);
    }
    if (field) {
        return pass_field(rewrite, method, field);
    }
    return constructs ? call_without_variable(rewrite, method) : call_without_object(rewrite, method);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, to_function);
}

const Pass pass_methods = {.name = "methods",
                           .style = PASS_TIDY,
                           .preserves = PRESERVES_EFFECTS,
                           .may_grow = true,
                           .propose = propose};
