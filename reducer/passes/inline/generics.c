/* By tokens, since an argument may be a lambda, whose type has no name. */
#include "passes/inline/generics.h"

#include "analysis/cause/terms.h"
#include "analysis/text/regions.h"
#include "passes/kit/meaning.h"

static bool is_named_at(const Source *source, size_t at, const Decl *parameter) {
    return *parameter->name && lexical_is(source, at, parameter->name) &&
           !lexical_is(source, at - 1, ". -> ::");
}

/* The item of a list that ends with the first `...` behind that token, if it is only the pack or forwards it.
 * Else empty. */
static Span expansion_at(const Source *source, size_t at) {
    if (lexical_is(source, at - 1, "( ,") && lexical_is(source, at + 1, "...")) {
        return lexical_span(source, at, at + 2);
    }
    size_t first = lexical_is(source, at - 2, ">") ? lexical_opening(source, at - 2) - 1 : 0;
    if (!lexical_is(source, first, "forward") || !lexical_is(source, at + 2, "...")) {
        return (Span){0};
    }
    while (lexical_is(source, first - 1, "::") ||
           (lexical_is(source, first, "::") && lexical_is_word(source, first - 1))) {
        first--;
    }
    return lexical_span(source, first, at + 3);
}

static void replace_expansion(Expansion *expansion, Span item, size_t first_argument) {
    Rewrite *changes = &expansion->changes;
    const Source *source = expansion->source;
    const Codes *arguments = &expansion->arguments;
    size_t before = lexical_index(source, item.start) - 1;
    if (first_argument >= arguments->count && lexical_is(source, before, ",")) {
        item.start = lexical_token(source, before)->span.start;
    }
    rewrite_replace(changes, source, item, "");
    if (first_argument < arguments->count) {
        rewrite_copy(changes, expansion->call->source,
                     span_union(arguments->items[first_argument]->span, (*array_last(arguments))->span));
    }
}

/* An argument that acts must be handed on just once. `expanded` gets where that is. */
static bool bind_pack(Expansion *expansion, const Decl *pack, size_t first_argument, Regions *expanded) {
    const Source *source = expansion->source;
    Span body = expansion->callee->body->span;
    for (size_t at = lexical_index(source, body.start); at < lexical_index(source, body.end); at++) {
        if (is_named_at(source, at, pack)) {
            Span item = expansion_at(source, at);
            if (span_is_empty(item)) {
                return false;
            }
            regions_add(expanded, source, item);
            replace_expansion(expansion, item, first_argument);
        }
    }
    bool acts = false;
    for (size_t i = first_argument; i < expansion->arguments.count; i++) {
        const Code *argument = expansion->arguments.items[i];
        acts |= meaning_has_effects(expansion->rewrite->graph, argument->source, argument->span);
    }
    return !acts || (expanded->count == 1 && expansion->callee->body->children.count == 1);
}

/* `argument` is empty if the call leaves it to be deduced. */
static bool bind_template_parameter(Expansion *expansion, const Decl *parameter, Span argument,
                                    const Regions *expanded) {
    const Source *source = expansion->source, *caller = expansion->call->source;
    Span body = expansion->callee->body->span;
    bool is_type = lexical_has(parameter->source, parameter->whole, "typename class template");
    for (size_t at = lexical_index(source, body.start); at < lexical_index(source, body.end); at++) {
        Span name = lexical_span(source, at, at + 1);
        if (!is_named_at(source, at, parameter) || regions_hold(expanded, source, name)) {
            continue;
        }
        if (span_is_empty(argument) || meaning_is_pack(parameter) || meaning_is_expansion(caller, argument)) {
            return false;
        }
        bool is_grouped = !is_type && lexical_count(caller, argument) > 1;
        rewrite_replace(&expansion->changes, source, name, is_grouped ? "(" : "");
        rewrite_copy(&expansion->changes, caller, argument);
        rewrite_write(&expansion->changes, is_grouped ? ")" : "");
    }
    return true;
}

bool generics_bind(Expansion *expansion) {
    const Callee *callee = expansion->callee;
    const Decls *parameters = &callee->parameters;
    Regions expanded = {0};
    bool is_bound = !parameters->count || !meaning_is_pack(*array_last(parameters)) ||
                    bind_pack(expansion, *array_last(parameters), parameters->count - 1, &expanded);
    const Source *caller = expansion->call->source;
    Span name = code_name_span(expansion->call), whole;
    Spans given = span_is_empty(name) ? (Spans){0}
                                      : meaning_angle_items(caller, lexical_index(caller, name.end), &whole,
                                                            &expansion->changes.arena);
    for (size_t i = 0; is_bound && callee->function && i < callee->function->template_parameters.count; i++) {
        is_bound = bind_template_parameter(expansion, callee->function->template_parameters.items[i],
                                           i < given.count ? given.items[i] : (Span){0}, &expanded);
    }
    array_free(&expanded);
    return is_bound;
}
