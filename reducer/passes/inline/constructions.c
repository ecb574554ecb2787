/* The member initialisers of a constructor become the braces of an aggregate: `T a(1);` is `T a{1, 2};`.
 * Where they cannot, they become assignments. Only a local's declaration has room for a body. */
#include "passes/inline/bindings.h"
#include "passes/kit/meaning.h"
#include "program/lexical.h"

/* The `(n)` of `size(n)`, or an empty span. */
static Span brackets_for(const Expansion *expansion, const Decl *field) {
    const Source *source = expansion->source;
    array_each (item, &expansion->callee->function->member_initializers) {
        size_t name = lexical_index(source, item->start);
        if (field->kind == DECL_FIELD && lexical_is(source, name, field->name)) {
            return lexical_span(source, name + 1, lexical_index(source, item->end));
        }
    }
    return (Span){0};
}

static void write_value(Expansion *expansion, const Decl *field, Span brackets) {
    const Source *source = expansion->source;
    Span inside = {brackets.start + 1, brackets.end - 1};
    Codes codes = graph_codes_in(expansion->rewrite->graph, source, inside);
    bool is_one = codes.count && lexical_is_one_argument(source, inside);
    if (field->type->kind == TYPE_CLASS && !field->type->is_reference &&
        !(is_one && string_equal(codes.items[0]->type->canonical, field->type->canonical))) {
        rewrite_write(expansion->rewrite, field->type->canonical);
        bindings_copy(expansion, brackets);
        return;
    }
    rewrite_write(expansion->rewrite, is_one ? "" : "{");
    bindings_copy(expansion, inside);
    rewrite_write(expansion->rewrite, is_one ? "" : "}");
}

static bool can_be_aggregate(const Expansion *expansion) {
    const Decl *constructor = expansion->callee->function;
    array_each (member, &constructor->scope->children) {
        if (decl_is(*member, DECL_IS_VIRTUAL)) {
            return false;
        }
        Uses uses =
            graph_uses_in(expansion->rewrite->graph, expansion->source, brackets_for(expansion, *member));
        array_each (use, &uses) {
            if (meaning_is_bare_member(*use)) {
                return false;
            }
        }
    }
    return !expansion->kept;
}

static void write_aggregate(Expansion *expansion) {
    const Decl *constructor = expansion->callee->function;
    size_t left = constructor->member_initializers.count;
    rewrite_write(expansion->rewrite, "{");
    array_each (slot, &constructor->scope->children) {
        const Decl *field = *slot;
        Span brackets = brackets_for(expansion, field), usual = field->initializer;
        if (field->kind != DECL_FIELD || left == 0) {
            continue;
        }
        if (!span_is_empty(brackets)) {
            write_value(expansion, field, brackets);
            left--;
        } else if (span_is_empty(usual)) {
            rewrite_write(expansion->rewrite, "{}");
        } else {
            usual.start += field->source->text[usual.start] == '=';
            rewrite_copy(expansion->rewrite, field->source, usual);
        }
        rewrite_write(expansion->rewrite, left ? "," : "");
    }
    rewrite_write(expansion->rewrite, "}");
}

/* In the order of the fields, as they ran. */
static void write_assignments(Expansion *expansion, const Decl *variable) {
    array_each (field, &expansion->callee->function->scope->children) {
        Span brackets = brackets_for(expansion, *field);
        if (!span_is_empty(brackets)) {
            rewrite_write(expansion->rewrite,
                          arena_format(&expansion->changes.arena, "%s.%s =", variable->name, (*field)->name));
            write_value(expansion, *field, brackets);
            rewrite_write(expansion->rewrite, ";\n");
        }
    }
}

static bool write_local(Expansion *expansion, const Decl *variable, const Code *statement) {
    Rewrite *rewrite = expansion->rewrite;
    const Code *body = expansion->callee->body;
    bool is_aggregate = can_be_aggregate(expansion);
    bindings_bind_members(expansion, arena_format(&expansion->changes.arena, "%s .", variable->name));
    if (!is_aggregate || body->children.count) {
        rewrite_delete_words(rewrite, variable->source, variable->type_span, "const");
    }
    bool is_grouped = !span_is_empty(variable->group);
    uint32_t end = !is_grouped                            ? statement->span.end
                   : span_is_empty(variable->initializer) ? variable->name_span.end
                                                          : variable->initializer.end;
    rewrite_begin(rewrite, statement->source, (Span){variable->name_span.end, end});
    if (is_aggregate && expansion->callee->function->member_initializers.count) {
        write_aggregate(expansion);
    }
    if (is_grouped) {
        rewrite_begin(rewrite, statement->source, (Span){statement->span.end, statement->span.end});
    }
    rewrite_write(rewrite, is_grouped ? "{" : "; {");
    bindings_write_locals(expansion, statement->span);
    if (!is_aggregate) {
        write_assignments(expansion, variable);
    }
    bindings_copy(expansion, (Span){body->span.start + 1, body->span.end});
    return true;
}

/* After `new T`, of a temporary, a global or a member. */
static bool write_in_place(Expansion *expansion) {
    const Code *call = expansion->call;
    const Source *source = call->source;
    size_t last = lexical_index(source, meaning_span(call).end) - 1;
    if (expansion->callee->body->children.count || !can_be_aggregate(expansion) ||
        call->kind != CODE_CONSTRUCTION || !lexical_is(call->source, last, ") }")) {
        return false;
    }
    rewrite_begin(expansion->rewrite, call->source,
                  lexical_span(source, lexical_opening(source, last), last + 1));
    write_aggregate(expansion);
    return true;
}

/* As in `T a = T(1);`. */
static bool is_whole_value(const Code *call, const Decl *variable) {
    return !variable->type->is_reference && string_equal(call->type->canonical, variable->type->canonical) &&
           !lexical_has(variable->source, variable->type_span, "auto");
}

static bool reads_shared_state(const DeclGraph *graph, const Source *source, Span span) {
    Uses uses = graph_uses_in(graph, source, span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        bool leads_out = named->type->is_reference || named->type->kind == TYPE_POINTER;
        if ((named->kind == DECL_GLOBAL && !named->type->is_const) ||
            (named->kind == DECL_PARAMETER && leads_out)) {
            return true;
        }
    }
    return meaning_has_effects(graph, source, span);
}

/* Whether a later object's initialisers could tell that an earlier one's body has yet to run. */
static bool initialisers_may_see_body(const DeclGraph *graph, const Decl *constructor) {
    array_each (item, &constructor->member_initializers) {
        if (reads_shared_state(graph, constructor->source, *item)) {
            return true;
        }
    }
    array_each (member, &constructor->scope->children) {
        if ((*member)->kind == DECL_FIELD &&
            reads_shared_state(graph, (*member)->source, (*member)->initializer)) {
            return true;
        }
    }
    return false;
}

/* In `T a(1), b(2);` the bodies run after both are declared, so neither may be named there. */
static bool may_wait_for_group(const Expansion *expansion, const Decl *variable) {
    const DeclGraph *graph = expansion->rewrite->graph;
    bool is_reordered = !span_is_empty(variable->group) && expansion->callee->body->children.count;
    if (is_reordered && initialisers_may_see_body(graph, expansion->callee->function)) {
        return false;
    }
    Uses uses = graph_uses_in(graph, variable->source, variable->group);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if ((named->source == variable->source && span_contains(variable->group, named->name_span)) ||
            (is_reordered && named->kind == DECL_GLOBAL && !named->type->is_const)) {
            return false;
        }
    }
    Codes codes = graph_codes_in(graph, variable->source, variable->group);
    array_each (code, &codes) {
        if (meaning_acts(*code) && ((*code)->kind != CODE_CONSTRUCTION || (*code)->role == ROLE_ARGUMENT)) {
            return false;
        }
    }
    return true;
}

bool constructions_write(Expansion *expansion) {
    const Code *call = expansion->call, *statement = code_statement(call);
    const Decl *variable = call->owner;
    bool declares_local = statement && variable && variable->kind == DECL_LOCAL &&
                          variable->type->kind == TYPE_CLASS && !decl_is(variable, DECL_IS_STATIC) &&
                          call->parent == statement && statement->role == ROLE_STATEMENT &&
                          may_wait_for_group(expansion, variable) &&
                          (span_contains(call->span, variable->name_span) || is_whole_value(call, variable));
    return declares_local ? write_local(expansion, variable, statement) : write_in_place(expansion);
}
