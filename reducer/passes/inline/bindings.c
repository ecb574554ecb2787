#include "passes/inline/bindings.h"

#include "passes/kit/conversion.h"
#include "passes/kit/meaning.h"
#include "passes/kit/motion.h"

static bool may_delay(const Expansion *expansion, Span value, const Source *source, bool is_reference,
                      const Code *use) {
    Binding binding = {source, value, is_reference, expansion->callee->whole.start};
    return motion_may_delay(expansion->rewrite->graph, binding, use);
}

/* The `return` that converted a parameter will be gone. */
static const Code *place_of(const Expansion *expansion, const Use *use) {
    if (use->code != expansion->result) {
        return use->code;
    }
    return string_equal(use->target->type->canonical, expansion->call->type->canonical) ? expansion->call
                                                                                        : NULL;
}

static bool takes_address_of_temporary(const Use *use, const Code *argument) {
    const Code *around = use->code ? use->code->parent : NULL;
    return around && around->source->text[around->span.start] == '&' &&
           (argument->kind == CODE_CONSTRUCTION || argument->kind == CODE_CALL || argument->constant);
}

static bool can_stand_in(const Expansion *expansion, const Decl *parameter, const Code *argument) {
    size_t uses = parameter->uses.count;
    bool acts = meaning_has_effects(expansion->rewrite->graph, argument->source, argument->span),
         is_reference = parameter->type->is_reference;
    if (uses == 0) {
        return !acts;
    }
    if (source_mark_at(parameter->source, parameter->name_span.start) == MARK_CAUSE) {
        return false;
    }
    bool is_short = argument->constant || meaning_is_path(argument->source, argument->span) ||
                    lexical_count(argument->source, argument->span) <= 3;
    /* A temporary that moves into a statement of the body would end with that. */
    bool ends_early = acts && !meaning_is_plain_data(expansion->rewrite->graph, argument->type) &&
                      expansion->callee->body->children.count > 1;
    if (meaning_has_hidden_use(parameter) || (uses > 1 && (acts || !is_short)) || ends_early ||
        (meaning_is_written(parameter) && !is_reference && argument->kind != CODE_LAMBDA)) {
        return false;
    }
    array_each (use, &parameter->uses) {
        if (takes_address_of_temporary(*use, argument) ||
            !conversion_is_possible(argument, parameter->type, place_of(expansion, *use)) ||
            (!argument->constant &&
             !may_delay(expansion, argument->span, argument->source, is_reference, (*use)->code))) {
            return false;
        }
    }
    return true;
}

bool bindings_bind_parameters(Expansion *expansion) {
    const Decls *parameters = &expansion->callee->parameters;
    bool has_pack = parameters->count && meaning_is_pack(*array_last(parameters));
    for (size_t i = 0; i < parameters->count - has_pack; i++) {
        const Decl *parameter = parameters->items[i];
        const Code *argument = i < expansion->arguments.count ? expansion->arguments.items[i] : NULL;
        if (argument ? meaning_is_expansion(argument->source, argument->span) : parameter->uses.count) {
            return false;
        }
        if (argument && !can_stand_in(expansion, parameter, argument)) {
            expansion->kept |= selection_of(i);
        } else if (argument) {
            array_each (use, &parameter->uses) {
                rewrite_begin(&expansion->changes, (*use)->source, (*use)->span);
                conversion_write(&expansion->changes, argument, parameter->type, place_of(expansion, *use));
            }
        }
    }
    return (has_pack || expansion->arguments.count <= parameters->count) &&
           parameters->count <= SELECTION_SIZE;
}

void bindings_bind_members(Expansion *expansion, const char *object) {
    Rewrite *changes = &expansion->changes;
    const Source *source = expansion->source;
    Span body = expansion->callee->body->span;
    Uses uses = graph_uses_in(changes->graph, source, (Span){expansion->callee->whole.start, body.end});

    array_each (slot, &uses) {
        const Decl *member = (*slot)->target;
        if (!meaning_is_bare_member(*slot) || span_contains(body, member->whole)) {
            continue;
        }
        bool is_own =
            member->kind == DECL_FIELD || (member->kind == DECL_METHOD && !decl_is(member, DECL_IS_STATIC));

        rewrite_replace(changes, source, (*slot)->span,
                        is_own ? arena_format(&changes->arena, "%s %s", object, member->name)
                               : member->qualified);
    }
    bool is_pointer = string_ends(object, "->");
    int length = (int)strlen(object) - (is_pointer ? 2 : 1);
    for (size_t at = lexical_index(source, body.start); at < lexical_index(source, body.end); at++) {
        if (*object && lexical_is(source, at, "this")) {

            rewrite_replace(changes, source, lexical_span(source, at, at + 1),
                            arena_format(&changes->arena, "(%s%.*s)", is_pointer ? "" : "&", length, object));
        }
    }
}

static bool object_may_wait(const Expansion *expansion, Span object, bool is_pointer) {
    const DeclGraph *graph = expansion->rewrite->graph;
    const Source *source = expansion->call->source;
    Codes codes = graph_codes_in(graph, expansion->source, expansion->callee->body->span);
    size_t needed = 0;
    array_each (code, &codes) {
        bool is_member = (*code)->kind == CODE_MEMBER && lexical_count((*code)->source, (*code)->span) == 1;
        if (is_member || lexical_is_only((*code)->source, (*code)->span, "this")) {
            needed++;
            if (!may_delay(expansion, object, source, !is_pointer, *code)) {
                return false;
            }
        }
    }
    return needed < 3 || meaning_is_path(source, object);
}

bool bindings_bind_object(Expansion *expansion, Span access) {
    const Source *source = expansion->call->source;
    size_t last = lexical_index(source, access.end) - 1;
    Span object = lexical_span(source, lexical_index(source, access.start), last);
    bool acts = meaning_has_effects(expansion->rewrite->graph, source, object);
    bool is_pointer = lexical_is(source, last, "->");
    if (span_is_empty(access) || (!acts && object_may_wait(expansion, object, is_pointer))) {
        Arena *arena = &expansion->changes.arena;
        bindings_bind_members(expansion,
                              !span_is_empty(access) && lexical_is(source, last, "(")
                                  ? arena_format(arena, "%s .", lexical_spelling(source, object, arena))
                                  : lexical_spelling(source, access, arena));
        return true;
    }
    /* A call may give a smart pointer, which must live on; a variable that points may be changed by the body.
     */
    bindings_bind_members(expansion, is_pointer && acts ? "self ->" : "self .");
    expansion->opening = is_pointer && !acts ? "auto &self = *" : "auto &&self =";
    expansion->kept_object = object;
    return !lexical_has(expansion->source, expansion->callee->whole, "self");
}

static const char *free_name(Expansion *expansion, const Decl *variable, Span neighbours) {
    const char *name = variable->name;
    while (*name &&
           (lexical_has(expansion->call->source, neighbours, name) ||
            (name != variable->name && lexical_has(expansion->source, expansion->callee->whole, name)))) {
        name = arena_format(&expansion->changes.arena, "%s_", name);
    }
    return name;
}

static void rename_variable(Expansion *expansion, const Decl *variable, Span neighbours) {
    const char *name = free_name(expansion, variable, neighbours);
    if (name != variable->name) {
        rewrite_replace(&expansion->changes, variable->source, variable->name_span, name);
        array_each (use, &variable->uses) {
            rewrite_replace(&expansion->changes, (*use)->source, (*use)->span, name);
        }
    }
}

void bindings_avoid_names(Expansion *expansion, Span neighbours) {
    const Callee *callee = expansion->callee;
    for (size_t i = 0; i < callee->parameters.count; i++) {
        if (expansion->kept & selection_of(i)) {
            rename_variable(expansion, callee->parameters.items[i], neighbours);
        }
    }
    const Decl *owner = callee->body->owner;
    for (size_t i = 0; owner && i < owner->children.count; i++) {
        const Decl *local = owner->children.items[i];
        if (decl_is_variable(local) && span_contains(callee->body->span, local->whole) &&
            !decl_is(local, DECL_FROM_MACRO)) {
            rename_variable(expansion, local, neighbours);
        }
    }
}

void bindings_copy(Expansion *expansion, Span span) {
    rewrite_copy_with(expansion->rewrite, &expansion->changes, expansion->source, span);
}

static void write_kept_argument(Expansion *expansion, const Decl *parameter, const Code *argument,
                                Span neighbours) {
    Rewrite *rewrite = expansion->rewrite;
    if (parameter->uses.count) {
        const Type *type = parameter->type;
        const char *deduced = type->is_reference ? "auto &&" : "auto";
        if (type->kind == TYPE_DEPENDENT || meaning_is_generic(parameter->parent) ||
            lexical_has(parameter->source, parameter->whole, "[")) {
            rewrite_write(rewrite, deduced);
            rewrite_write(rewrite, free_name(expansion, parameter, neighbours));
        } else {
            Span value = parameter->initializer;
            if (argument->kind == CODE_CONSTRUCTION &&
                string_equal(argument->type->canonical, type->canonical)) {
                rewrite_delete_words(&expansion->changes, parameter->source,
                                     (Span){parameter->type_span.end - 1, parameter->name_span.start}, "&");
            }
            bindings_copy(expansion, (Span){parameter->whole.start,
                                            span_is_empty(value) ? parameter->whole.end : value.start});
        }
        rewrite_write(rewrite, "=");
    }
    rewrite_write(rewrite, "\n");
    rewrite_copy(rewrite, argument->source, argument->span);
    rewrite_write(rewrite, ";\n");
}

void bindings_write_locals(Expansion *expansion, Span neighbours) {
    bindings_avoid_names(expansion, neighbours);
    if (!span_is_empty(expansion->kept_object)) {
        rewrite_write(expansion->rewrite, expansion->opening);
        rewrite_operand(expansion->rewrite, expansion->call->source, expansion->kept_object);
        rewrite_write(expansion->rewrite, ";\n");
    }
    for (size_t i = 0; i < expansion->arguments.count; i++) {
        if (expansion->kept & selection_of(i)) {
            write_kept_argument(expansion, expansion->callee->parameters.items[i],
                                expansion->arguments.items[i], neighbours);
        }
    }
    rewrite_write(expansion->rewrite, "\n");
}
