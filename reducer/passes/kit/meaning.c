#include "passes/kit/meaning.h"

#include "program/lexical.h"

Span meaning_span(const Code *code) {
    size_t first = lexical_index(code->source, code->span.start);
    size_t end = lexical_index(code->source, code->span.end);
    return lexical_is(code->source, end - 1, ";") ? lexical_span(code->source, first, end - 1) : code->span;
}

const Code *meaning_lambda_around(const Code *code, Span outer) {
    for (code = code->parent; code && span_contains(outer, code->span); code = code->parent) {
        if (code->kind == CODE_LAMBDA) {
            return code;
        }
    }
    return NULL;
}

/* Library functions that only look something up. */
static bool only_reads(const Code *call) {
    return !call->target && call->name &&
           spelling_among(call->name, strlen(call->name),
                          "operator-> operator* operator[] get data size empty c_str min max");
}

bool meaning_acts(const Code *code) {
    size_t first = lexical_index(code->source, code->span.start);
    if (code->constant || !code_is_expression(code)) {
        return false;
    }
    switch (code->kind) {
    case CODE_CALL:
        return !only_reads(code);
    case CODE_LAUNCH:
    case CODE_ASSIGNMENT:
        return true;
    case CODE_MACRO:
        return lexical_count(code->source, code->span) > 1;
    case CODE_CONSTRUCTION:
        return code->target && code->target->kind == DECL_CONSTRUCTOR;
    default:
        return lexical_is(code->source, first, "++ -- new delete throw") ||
               lexical_is(code->source, lexical_index(code->source, meaning_span(code).end) - 1, "++ --");
    }
}

bool meaning_has_effects(const DeclGraph *graph, const Source *source, Span span) {
    Codes codes = graph_codes_in(graph, source, span);
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (span_contains(span, meaning_span(code)) && meaning_acts(code) &&
            !meaning_lambda_around(code, span)) {
            return true;
        }
    }
    return false;
}

static bool binds_tightest(const Source *source, Span span) {
    size_t first = lexical_index(source, span.start), end = lexical_index(source, span.end);
    for (size_t at = first; at < end; at = lexical_closing(source, at) + 1) {
        bool is_operator = lexical_is_kind(source, at, TOKEN_PUNCTUATION) || lexical_is(source, at, "new");
        bool follows_cast = at > first && lexical_is(source, at - 1, ")") && !is_operator;
        if (follows_cast || (is_operator && !lexical_is(source, at, "( [ { . -> ::"))) {
            return false;
        }
    }
    return true;
}

bool meaning_needs_parentheses(const Source *source, Span span, const Source *target, Span place) {
    bool stands_alone =
        lexical_is(target, lexical_index(target, place.start) - 1, "( [ { } , ; = return <<<") &&
        lexical_is(target, lexical_index(target, place.end), ") ] } , ; >>>") &&
        lexical_is_one_argument(source, span);
    return !stands_alone && !binds_tightest(source, span);
}

Codes meaning_arguments(const Code *call, Arena *arena) {
    Codes arguments = {.items = (const Code **)arena_new(arena, (call->children.count + 1) * sizeof(Code *))};
    const Source *source = call->source;
    size_t last = lexical_index(source, meaning_span(call).end) - 1;
    if (lexical_is(call->source, last, ") }")) {
        Span inside = lexical_span(source, lexical_opening(source, last) + 1, last);
        array_each (child, &call->children) {
            if (span_contains(inside, (*child)->span)) {
                arguments.items[arguments.count++] = *child;
            }
        }
    }
    return arguments;
}

Spans meaning_angle_items(const Source *source, size_t open, Span *whole, Arena *arena) {
    *whole = (Span){0};
    if (!lexical_is(source, open, "<")) {
        return (Spans){0};
    }
    size_t end = lexical_skip_angles(source, open);
    Spans items = {.items = arena_new(arena, (end - open + 1) * sizeof(Span))};
    uint32_t depth = 1;
    for (size_t first = open + 1, at = first; at < end; at = lexical_skip(source, at)) {
        Span token = lexical_span(source, at, at + 1);
        uint32_t closed = lexical_is(source, at, "> >> >>>") ? token.end - token.start : 0;
        if (closed >= depth || (depth == 1 && lexical_is(source, at, ","))) {
            items.items[items.count] =
                (Span){lexical_token(source, first)->span.start, token.start + depth - 1};
            items.count += at > first;
            first = at + 1;
        }
        if (closed >= depth) {
            *whole = (Span){lexical_token(source, open)->span.start, token.start + depth};
            return items;
        }
        depth = depth + lexical_is(source, at, "<") - closed;
    }
    return (Spans){0};
}

bool meaning_is_pack(const Decl *parameter) {
    size_t last = lexical_index(parameter->source, parameter->whole.end) - 1;
    return lexical_is(parameter->source, last, "...") || lexical_is(parameter->source, last - 1, "...");
}

bool meaning_is_expansion(const Source *source, Span item) {
    return lexical_is(source, lexical_index(source, item.end) - 1, "...");
}

Uses meaning_written_uses(const DeclGraph *graph, const Decl *entity, Arena *arena) {
    Uses uses = {.items = (const Use **)arena_new(arena, (entity->uses.count + 1) * sizeof(Use *))};
    array_each (slot, &entity->uses) {
        const Use *use = *slot;
        if (!use->is_implicit &&
            (!use->is_guess || graph_uses_in(graph, use->source, use->span).count == 1)) {
            uses.items[uses.count++] = use;
        }
    }
    return uses;
}

bool meaning_is_written(const Decl *variable) {
    array_each (use, &variable->uses) {
        const Code *code = (*use)->code;
        bool is_handed_on = code && (code->role == ROLE_ARGUMENT || code->role == ROLE_CALLEE) &&
                            code->parent->type->kind == TYPE_DEPENDENT;
        if ((*use)->may_write && !is_handed_on) {
            return true;
        }
    }
    return false;
}

bool meaning_has_hidden_use(const Decl *entity) {
    array_each (use, &entity->uses) {
        if ((*use)->is_implicit && !(*use)->is_guess) {
            return true;
        }
    }
    return false;
}

size_t meaning_token(const Use *use) {
    return lexical_index(use->source, use->span.start);
}

Span meaning_qualified_span(const Use *use) {
    const Source *source = use->source;
    size_t name = meaning_token(use), first = name;
    while (lexical_is(source, first - 1, "::")) {
        size_t before =
            lexical_is(source, first - 2, ">") ? lexical_opening(source, first - 2) - 1 : first - 2;
        bool is_scope =
            lexical_is_word(source, before) && !lexical_is(use->source, before, "return const else new");
        first = is_scope ? before : first - 1;
    }
    return lexical_span(source, first, name + 1);
}

Span meaning_object_span(const Use *use) {
    bool has_object = use->code && lexical_is(use->source, meaning_token(use) - 1, ". ->");
    return has_object ? (Span){use->code->span.start, use->span.start} : (Span){0};
}

bool meaning_is_bare_member(const Use *use) {
    const Decl *target = use->target;
    return !use->is_implicit && target->scope && target->scope->kind == DECL_CLASS &&
           target->kind <= DECL_FIELD && target->kind != DECL_CONSTRUCTOR &&
           !lexical_is(use->source, meaning_token(use) - 1, ". -> ::");
}

bool meaning_is_header(const DeclGraph *graph, const Source *source) {
    array_each (unit, &graph->units) {
        if (unit->source != source && unit_reads(unit, source)) {
            return true;
        }
    }
    return false;
}

static bool is_header_of(const DeclGraph *graph, const Source *header, const Source *source) {
    array_each (unit, &graph->units) {
        if (unit->source != header && unit_reads(unit, header) && unit_reads(unit, source)) {
            return true;
        }
    }
    return false;
}

bool meaning_is_declared_at(const DeclGraph *graph, const Decl *entity, const Source *source,
                            uint32_t offset) {
    array_each (slot, &entity->redeclarations) {
        const Decl *decl = *slot;
        const Decl *outer = decl->parent && decl->parent->kind == DECL_CLASS ? decl->parent : decl;
        if (decl->source == source ? outer->whole.start < offset
                                   : is_header_of(graph, decl->source, source)) {
            return true;
        }
    }
    return false;
}

static bool lies_in(const Decl *decl, const Decl *scope) {
    for (; decl; decl = decl->scope) {
        if (decl->kind == scope->kind && string_equal(decl->qualified, scope->qualified)) {
            return true;
        }
    }
    return false;
}

bool meaning_may_name(const DeclGraph *graph, const Use *use, const Source *source, uint32_t offset) {
    const Decl *scope = use->target->scope;
    if (!scope || use->is_implicit || lies_in(graph_decl_at(graph, source, (Span){offset, offset}), scope)) {
        return true;
    }
    if (scope->kind == DECL_NAMESPACE) {
        return !*scope->name || lexical_is(use->source, meaning_token(use) - 1, "::");
    }
    return decl_is(use->target, DECL_IS_PUBLIC);
}

const Decl *meaning_outermost(const Decl *decl) {
    while (decl && decl->parent && decl->parent->kind > DECL_LINKAGE) {
        decl = decl->parent;
    }
    return decl;
}

bool meaning_is_generic(const Decl *decl) {
    for (; decl; decl = decl->scope) {
        if (decl_is(decl, DECL_IS_TEMPLATE | DECL_IS_SPECIALIZATION)) {
            return true;
        }
    }
    return false;
}

bool meaning_is_plain_class(const Decl *decl) {
    return decl && decl->kind == DECL_CLASS && !span_is_empty(decl->body) && !meaning_is_generic(decl) &&
           !span_is_empty(decl->name_span) && decl->source->text[decl->whole.end - 1] == ';' &&
           lexical_is(decl->source, lexical_index(decl->source, decl->whole.start), "struct class");
}

Decls meaning_family(const Decl *function) {
    Decls family = {0};
    array_each (decl, &function->redeclarations) {
        array_push(&family, *decl);
    }
    for (size_t i = 0; i < family.count && i < MOST_LINKS; i++) {
        array_each (overrider, &family.items[i]->overriders) {
            array_each (decl, &(*overrider)->redeclarations) {
                array_push(&family, *decl);
            }
        }
    }
    return family;
}

bool meaning_is_path(const Source *source, Span span) {
    size_t first = lexical_index(source, span.start), end = lexical_index(source, span.end);
    for (size_t at = first; at < end; at++) {
        if (!lexical_is_kind(source, at, TOKEN_WORD) && !lexical_is(source, at, ". ::")) {
            return false;
        }
    }
    return true;
}

const Code *meaning_value_of(const DeclGraph *graph, const Decl *variable) {
    const Source *source = variable->source;
    size_t first = lexical_index(source, variable->initializer.start);
    size_t end = lexical_index(source, variable->initializer.end);
    if (span_is_empty(variable->initializer)) {
        return NULL;
    }
    Span span = lexical_span(source, first + 1, end - !lexical_is(source, first, "="));
    const Code *code = graph_code_at(graph, source, span);
    return code && span_equal(code->span, span) && code->kind != CODE_LIST ? code : NULL;
}

const Code *meaning_argument(const DeclGraph *graph, const Code *call, const Decl *function, size_t index,
                             Arena *arena) {
    Codes arguments = meaning_arguments(call, arena);
    if (index < arguments.count) {
        return arguments.items[index];
    }
    array_each (decl, &function->redeclarations) {
        const Decls *parameters = &(*decl)->parameters;
        const Code *value =
            index < parameters->count ? meaning_value_of(graph, parameters->items[index]) : NULL;
        if (value) {
            return value;
        }
    }
    return NULL;
}

Span meaning_declarator_span(const Decl *variable) {
    const Source *source = variable->source;
    size_t first = lexical_index(source, variable->whole.start),
           end = lexical_index(source, variable->whole.end);
    if (span_is_empty(variable->group)) {
        return variable->whole;
    }
    if (variable->whole.start != variable->group.start) {
        return lexical_span(source, first - 1, end);
    }
    first = lexical_index(source, variable->name_span.start);
    while (lexical_is(source, first - 1, "* &")) {
        first--;
    }
    return lexical_span(source, first, end + 1);
}

static bool is_plain_data(const DeclGraph *graph, const Type *type, size_t depth) {
    const Decl *class = graph_declared(graph, type->declared);
    if (type->kind != TYPE_CLASS || type->is_reference || string_equal(type->canonical, "dim3")) {
        return true;
    }
    bool is_plain = class && !class->bases.count && depth < MOST_LINKS;
    for (size_t i = 0; is_plain && i < class->children.count; i++) {
        const Decl *member = class->children.items[i];
        is_plain = member->kind == DECL_FIELD
                       ? is_plain_data(graph, member->type, depth + 1)
                       : member->kind != DECL_CONSTRUCTOR && member->kind != DECL_DESTRUCTOR &&
                             !decl_is(member, DECL_IS_OPERATOR);
    }
    return is_plain;
}

bool meaning_is_plain_data(const DeclGraph *graph, const Type *type) {
    return type->kind != TYPE_CLASS || is_plain_data(graph, type, 0);
}

static bool is_visible_at(const DeclGraph *graph, const Decl *decl, uint32_t offset) {
    if (decl->kind != DECL_LOCAL) {
        return true;
    }
    const Code *declaration = graph_code_at(graph, decl->source, decl->whole);
    return decl->whole.start < offset &&
           (!declaration || !declaration->parent || offset < declaration->parent->span.end);
}

/* The local, parameter or member that the name means at that place, or NULL. */
static const Decl *nearest_named(const DeclGraph *graph, const char *name, const Source *source,
                                 uint32_t offset) {
    const Decl *scope = graph_decl_at(graph, source, (Span){offset, offset + 1});
    while (scope && scope->kind > DECL_LINKAGE) {
        for (size_t i = scope->children.count; i-- > 0;) {
            const Decl *decl = scope->children.items[i];
            if (string_equal(decl->name, name) && decl->kind != DECL_CONSTRUCTOR &&
                is_visible_at(graph, decl, offset)) {
                return decl;
            }
        }
        scope = scope->scope;
    }
    return NULL;
}

bool meaning_is_hidden_at(const DeclGraph *graph, const Source *source, Span span, const Source *target,
                          uint32_t offset) {
    Uses uses = graph_uses_in(graph, source, span);
    array_each (slot, &uses) {
        const Decl *meant = (*slot)->target;
        bool moves_along = meant->source == source && span_contains(span, meant->whole);
        /* That of a function gets its argument, or goes with the parameter that names it. */
        moves_along |= meant->kind == DECL_TEMPLATE_PARAMETER && meant->parent &&
                       decl_is_function(meant->parent) && meant->parent->name_span.end == span.start;
        if (moves_along || (*slot)->is_implicit || meaning_is_bare_member(*slot) ||
            lexical_is(source, meaning_token(*slot) - 1, ". -> ::")) {
            continue;
        }
        const Decl *found = nearest_named(graph, meant->name, target, offset);
        if (found && found->entity != meant) {
            return true;
        }
    }
    return false;
}
