/* A parameter becomes its argument where that means the same, and else a local. A body of one expression then
 * stands where the call did; a longer one replaces the call's statement, or goes before it. */
#include "passes/expansion.h"

#include "analysis/scan.h"
#include "passes/conversion.h"
#include "passes/meaning.h"
#include "passes/motion.h"

typedef struct Expansion {
    Rewrite *rewrite;
    Rewrite changes; /* to the callee's text, for this call alone */
    const Callee *callee;
    const Source *source; /* of the callee */
    const Code *call;
    Codes arguments;
    Selection kept;     /* the arguments that are evaluated before the body */
    Span kept_object;   /* the same for the object of a method, which is then called `self` */
    Span neighbours;    /* the caller's text whose names the callee's variables must not hide */
    const Code *ending; /* the body's last statement, if that is a return */
    const Code *result; /* its value, or NULL */
} Expansion;

static bool has_effects(const Expansion *expansion, const Code *code) {
    return meaning_has_effects(expansion->rewrite->graph, code->source, code->span);
}

static bool may_delay(const Expansion *expansion, Span value, const Source *source, bool is_reference,
                      const Code *use) {
    Binding binding = {source, value, is_reference, expansion->callee->whole.start};
    return motion_may_delay(expansion->rewrite->graph, binding, use);
}

static bool can_stand_in(const Expansion *expansion, const Decl *parameter, const Code *argument) {
    size_t uses = parameter->uses.count;
    bool acts = has_effects(expansion, argument), is_reference = parameter->type->is_reference;
    if (uses == 0) {
        return !acts;
    }
    bool is_short = argument->constant || meaning_is_path(argument->source, argument->span) ||
                    lexical_count(argument->source, argument->span) <= 3;
    /* A temporary that moves into a statement of the body would end with that. */
    bool ends_early = acts && !meaning_is_plain_data(expansion->rewrite->graph, argument->type) &&
                      expansion->callee->body->children.count > 1;
    if (meaning_has_hidden_use(parameter) || (uses > 1 && (acts || !is_short)) || ends_early ||
        (meaning_is_written_to(parameter) && !is_reference && argument->kind != CODE_LAMBDA)) {
        return false;
    }
    array_each (use, &parameter->uses) {
        if (!conversion_is_possible(argument, parameter->type, (*use)->code) ||
            (!argument->constant &&
             !may_delay(expansion, argument->span, argument->source, is_reference, (*use)->code))) {
            return false;
        }
    }
    return true;
}

static bool bind_parameters(Expansion *expansion) {
    const Decls *parameters = &expansion->callee->parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        const Decl *parameter = parameters->items[i];
        const Code *argument = i < expansion->arguments.count ? expansion->arguments.items[i] : NULL;
        if (!argument && parameter->uses.count) {
            return false;
        }
        if (argument && !can_stand_in(expansion, parameter, argument)) {
            expansion->kept |= selection_of(i);
        } else if (argument) {
            array_each (use, &parameter->uses) {
                rewrite_begin(&expansion->changes, (*use)->source, (*use)->span);
                conversion_write(&expansion->changes, argument, parameter->type, (*use)->code);
            }
        }
    }
    return expansion->arguments.count <= parameters->count && parameters->count <= SELECTION_SIZE;
}

static const char *free_name(Expansion *expansion, const Decl *variable) {
    const char *name = variable->name;
    while (*name &&
           (lexical_has(expansion->call->source, expansion->neighbours, name) ||
            (name != variable->name && lexical_has(expansion->source, expansion->callee->whole, name)))) {
        name = arena_format(&expansion->changes.arena, "%s_", name);
    }
    return name;
}

static void rename_variable(Expansion *expansion, const Decl *variable) {
    const char *name = free_name(expansion, variable);
    if (name != variable->name) {
        rewrite_replace(&expansion->changes, variable->source, variable->name_span, name);
        array_each (use, &variable->uses) {
            rewrite_replace(&expansion->changes, (*use)->source, (*use)->span, name);
        }
    }
}

static void rename_variables(Expansion *expansion) {
    const Callee *callee = expansion->callee;
    for (size_t i = 0; i < callee->parameters.count; i++) {
        if (expansion->kept & selection_of(i)) {
            rename_variable(expansion, callee->parameters.items[i]);
        }
    }
    const Decl *owner = callee->body->owner;
    for (size_t i = 0; owner && i < owner->children.count; i++) {
        const Decl *local = owner->children.items[i];
        if (decl_is_variable(local) && span_contains(callee->body->span, local->whole) &&
            !decl_is(local, DECL_FROM_MACRO)) {
            rename_variable(expansion, local);
        }
    }
}

/* `object` is "a ." or "p ->". */
static void bind_object(Expansion *expansion, const char *object) {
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

static void copy_callee(Expansion *expansion, Span span) {
    rewrite_copy_with(expansion->rewrite, &expansion->changes, expansion->source, span);
}

static void write_kept_argument(Expansion *expansion, const Decl *parameter, const Code *argument) {
    Rewrite *rewrite = expansion->rewrite;
    if (parameter->uses.count) {
        const Type *type = parameter->type;
        const char *deduced = type->is_reference ? "auto &&" : "auto";
        if (type->kind == TYPE_DEPENDENT || meaning_is_generic(parameter->parent) ||
            lexical_has(parameter->source, parameter->whole, "[")) {
            rewrite_write(rewrite, deduced);
            rewrite_write(rewrite, free_name(expansion, parameter));
        } else {
            Span value = parameter->initializer;
            copy_callee(expansion, (Span){parameter->whole.start,
                                          span_is_empty(value) ? parameter->whole.end : value.start});
        }
        rewrite_write(rewrite, "=");
    }
    rewrite_write(rewrite, "\n");
    rewrite_copy(rewrite, argument->source, argument->span);
    rewrite_write(rewrite, ";\n");
}

/* `size_(n)` becomes `a.size_ = n;`. */
static void write_member_initializer(Expansion *expansion, Span item) {
    const Source *source = expansion->source;
    size_t name = lexical_index(source, item.start), last = lexical_index(source, item.end) - 1;
    Span value = lexical_span(source, name + 2, last);
    bool is_list = span_is_empty(value) || !scan_is_one_argument(source, value);
    copy_callee(expansion, lexical_span(source, name, name + 1));
    rewrite_write(expansion->rewrite, is_list ? "= {" : "=");
    copy_callee(expansion, value);
    rewrite_write(expansion->rewrite, is_list ? "};\n" : ";\n");
}

/* The locals that stand for parameters, then the body up to `end`. */
static void write_statements(Expansion *expansion, uint32_t end) {
    const Callee *callee = expansion->callee;
    rename_variables(expansion);
    if (!span_is_empty(expansion->kept_object)) {
        rewrite_write(expansion->rewrite, "auto &&self =\n");
        rewrite_copy(expansion->rewrite, expansion->call->source, expansion->kept_object);
        rewrite_write(expansion->rewrite, ";\n");
    }
    for (size_t i = 0; i < expansion->arguments.count; i++) {
        if (expansion->kept & selection_of(i)) {
            write_kept_argument(expansion, callee->parameters.items[i], expansion->arguments.items[i]);
        }
    }
    rewrite_write(expansion->rewrite, "\n");
    for (size_t i = 0; callee->function && i < callee->function->member_initializers.count; i++) {
        write_member_initializer(expansion, callee->function->member_initializers.items[i]);
    }
    copy_callee(expansion, (Span){callee->body->span.start + 1, end});
    rewrite_write(expansion->rewrite, "\n");
}

static void replace_by_result(Expansion *expansion) {
    Rewrite *rewrite = expansion->rewrite;
    const Code *call = expansion->call, *result = expansion->result;
    const Type *type = expansion->callee->function ? expansion->callee->function->type : call->type;
    bool is_cast =
        !code_is_statement(call) && type->kind != TYPE_VOID && !conversion_is_needless(result, type, call);
    bool is_list = result->kind == CODE_LIST;
    bool is_grouped =
        is_cast ? !is_list
                : meaning_needs_parentheses(result->source, result->span, call->source, meaning_span(call));
    const char *gap = has_effects(expansion, result) ? "\n" : "";
    rewrite_begin(rewrite, call->source, meaning_span(call));
    if (is_cast) {
        bool is_word = !strchr(type->canonical, ' ');
        rewrite_write(rewrite, arena_format(&rewrite->arena, is_word ? "%s" : "(%s)", type->canonical));
    }
    rewrite_write(rewrite, arena_format(&rewrite->arena, "%s%s", is_grouped ? "(" : "", gap));
    copy_callee(expansion, result->span);
    rewrite_write(rewrite, arena_format(&rewrite->arena, "%s%s", gap, is_grouped ? ")" : ""));
}

static bool returns_early(const Expansion *expansion) {
    const Code *body = expansion->callee->body;
    Codes codes = graph_codes_in(expansion->rewrite->graph, body->source, body->span);
    array_each (code, &codes) {
        if ((*code)->kind == CODE_RETURN && *code != expansion->ending &&
            !meaning_lambda_around(*code, body->span)) {
            return true;
        }
    }
    return false;
}

/* Whether the caller ends with the call, so that the callee's returns can be its own. */
static bool is_tail_call(const Code *call, const Code *statement) {
    if (statement->kind == CODE_RETURN) {
        return call->parent == statement && call->type->kind != TYPE_VOID &&
               string_equal(call->type->canonical, call->converted->canonical);
    }
    const Decl *caller = call->owner;
    return call == statement && call->type->kind == TYPE_VOID && caller && caller->type->kind == TYPE_VOID &&
           call->parent && call->parent == caller->body_code && call == *array_last(&call->parent->children);
}

static uint32_t end_of_statements(const Expansion *expansion) {
    return expansion->ending ? expansion->ending->span.start : expansion->callee->body->span.end - 1;
}

static void replace_statement(Expansion *expansion, const Code *statement, bool keeps_returns) {
    Rewrite *rewrite = expansion->rewrite;
    expansion->neighbours = statement->span;
    rewrite_replace(rewrite, statement->source, statement->span, "{");
    write_statements(expansion,
                     keeps_returns ? expansion->callee->body->span.end - 1 : end_of_statements(expansion));
    if (!keeps_returns && expansion->result && has_effects(expansion, expansion->result)) {
        copy_callee(expansion, expansion->result->span);
        rewrite_write(rewrite, ";\n");
    }
    rewrite_write(rewrite, "}");
}

/* The result is computed in the call's place, so after whatever else the statement does first. */
static bool result_may_wait(const Expansion *expansion) {
    const Code *result = expansion->result;
    Binding binding = {result->source, result->span, false, code_statement(expansion->call)->span.start};
    return has_effects(expansion, result) ||
           motion_may_delay(expansion->rewrite->graph, binding, expansion->call);
}

static bool write_before(Expansion *expansion, const Code *statement) {
    const Decl *caller = decl_function(statement->owner);
    if (!caller || !expansion->result || !motion_may_hoist(expansion->rewrite->graph, expansion->call) ||
        !result_may_wait(expansion)) {
        return false;
    }
    expansion->neighbours = caller->whole;
    rewrite_begin(expansion->rewrite, statement->source,
                  (Span){statement->span.start, statement->span.start});
    write_statements(expansion, end_of_statements(expansion));
    replace_by_result(expansion);
    return true;
}

/* `T a(1);` becomes `T a; { ... }`. */
static bool write_construction(Expansion *expansion, const Code *statement) {
    const Decl *variable = expansion->call->owner;
    if (!variable || variable->kind != DECL_LOCAL || variable->type->kind != TYPE_CLASS ||
        expansion->call->parent != statement || statement->role != ROLE_STATEMENT ||
        !span_is_empty(variable->group) || !span_contains(expansion->call->span, variable->name_span)) {
        return false;
    }
    bind_object(expansion, arena_format(&expansion->changes.arena, "%s .", variable->name));
    expansion->neighbours = statement->span;
    rewrite_delete_words(expansion->rewrite, variable->source, variable->type_span, "const");
    rewrite_replace(expansion->rewrite, statement->source,
                    (Span){variable->name_span.end, statement->span.end}, "; {");
    write_statements(expansion, end_of_statements(expansion));
    rewrite_write(expansion->rewrite, "}");
    return true;
}

static bool is_one_expression(const Expansion *expansion) {
    const Source *source = expansion->source;
    return expansion->result && !expansion->kept && span_is_empty(expansion->kept_object) &&
           lexical_count(source, expansion->callee->body->span) ==
               lexical_count(source, expansion->ending->span) + 2;
}

/* An object that is more than a name is evaluated once, before the body. */
static bool bind_receiver(Expansion *expansion, Span access) {
    const Source *source = expansion->call->source;
    size_t last = lexical_index(source, access.end) - 1;
    Span object = lexical_span(source, lexical_index(source, access.start), last);
    if (!meaning_has_effects(expansion->rewrite->graph, source, object)) {
        bind_object(expansion, lexical_spelling(source, access, &expansion->changes.arena));
        return true;
    }
    bind_object(expansion, lexical_is(source, last, ".") ? "self ." : "self ->");
    expansion->kept_object = object;
    return !lexical_has(expansion->source, expansion->callee->whole, "self") &&
           !lexical_has(source, expansion->call->span, "self");
}

static bool write_call(Expansion *expansion, Span object) {
    const Code *call = expansion->call, *statement = code_statement(call);
    const Decl *function = expansion->callee->function;
    if (function && function->kind == DECL_CONSTRUCTOR) {
        return statement && !returns_early(expansion) && write_construction(expansion, statement);
    }
    if (function && function->kind == DECL_METHOD &&
        (!span_is_empty(object) || decl_is(function, DECL_IS_STATIC)) && !bind_receiver(expansion, object)) {
        return false;
    }
    if (is_one_expression(expansion) && call != statement) {
        expansion->neighbours = call->span;
        rename_variables(expansion);
        replace_by_result(expansion);
        return true;
    }
    if (!statement) {
        return false;
    }
    bool is_early = returns_early(expansion);
    if (is_early ? is_tail_call(call, statement) : call == statement) {
        replace_statement(expansion, statement, is_early);
        return true;
    }
    return !is_early && write_before(expansion, statement);
}

/* With the default arguments. */
static Codes arguments_of(Rewrite *rewrite, const Callee *callee, const Code *call) {
    Codes written = meaning_arguments(call, &rewrite->arena);
    if (!callee->function || written.count >= callee->parameters.count) {
        return written;
    }
    Codes all = {.items =
                     (const Code **)arena_new(&rewrite->arena, callee->parameters.count * sizeof(Code *))};
    while (all.count < callee->parameters.count &&
           (all.items[all.count] =
                meaning_argument(rewrite->graph, call, callee->function, all.count, &rewrite->arena))) {
        all.count++;
    }
    return all;
}

bool expansion_write(Rewrite *rewrite, const Callee *callee, const Code *call, Span object) {
    Expansion expansion = {.rewrite = rewrite,
                           .changes = {.graph = rewrite->graph},
                           .callee = callee,
                           .source = callee->body->source,
                           .call = call,
                           .arguments = arguments_of(rewrite, callee, call)};
    const Codes *statements = &callee->body->children;
    if (statements->count && (*array_last(statements))->kind == CODE_RETURN) {
        expansion.ending = *array_last(statements);
        expansion.result = expansion.ending->children.count ? expansion.ending->children.items[0] : NULL;
    }
    bool is_written =
        callee->body->kind == CODE_BLOCK && bind_parameters(&expansion) && write_call(&expansion, object);
    rewrite_free(&expansion.changes);
    return is_written;
}
