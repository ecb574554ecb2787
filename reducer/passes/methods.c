/* Turns a method that needs no object into a function; and a class that is nothing but a constructor, whose
 * objects nobody names, into a function with the class's name. */
#include "passes/meaning.h"
#include "passes/rewrite.h"

static bool needs_class(const Graph *graph, const Decl *decl) {
    Uses uses = graph_uses_in(graph, decl->source, decl->whole);
    array_each (use, &uses) {
        if (!span_contains(decl->qualifier, (*use)->span) &&
            ((*use)->target == decl->scope || meaning_is_bare_member(*use))) {
            return true;
        }
    }
    return lexical_has(decl->source, decl->whole, "this") || decl->member_initializers.count;
}

static bool is_free_standing(const Graph *graph, const Decl *method) {
    if (!method->body_code || !meaning_is_plain_class(method->scope) ||
        meaning_outermost(method->scope) != method->scope ||
        decl_is(method, DECL_IS_VIRTUAL | DECL_IS_OPERATOR | DECL_IS_TEMPLATE)) {
        return false;
    }
    array_each (decl, &method->redeclarations) {
        if (needs_class(graph, *decl) || span_is_empty((*decl)->parameter_list)) {
            return false;
        }
    }
    return method->uses.count > 0;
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
    if ((!constructs && method->kind != DECL_METHOD) || !is_free_standing(rewrite->graph, method)) {
        return false;
    }
    array_each (decl, &method->redeclarations) {
        move_out(rewrite, *decl, constructs ? "void" : "");
    }
    return constructs ? call_without_variable(rewrite, method) : call_without_object(rewrite, method);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, to_function);
}

const Pass pass_methods = {.name = "methods", .style = PASS_TIDY, .propose = propose};
