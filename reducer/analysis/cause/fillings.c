#include "analysis/cause/fillings.h"

#include "analysis/cause/definitions.h"
#include "analysis/cause/holders.h"
#include "analysis/cause/roots.h"
#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

enum { MOST_HOLDERS = 12 };

static const char putting[] =
    "push_back push_front push emplace_back emplace_front emplace try_emplace insert insert_or_assign";
static const char changing[] = "resize assign clear erase pop_back pop_front pop append swap fill";

typedef struct FillingSearch {
    const DeclGraph *graph;
    const Code *call;
    bool of_sources;
    Fillings found;
    Codes waiting;
} FillingSearch;

/* The last item of a pair such as `{key, value}`. */
static const Code *stored_by(const Code *given) {
    while (given && given->children.count && type_is_object(given->type) &&
           (given->kind == CODE_LIST || given->kind == CODE_CONSTRUCTION ||
            string_equal(given->name, "make_pair")) &&
           strstr(given->type->canonical, "std::pair<")) {
        given = *array_last(&given->children);
    }
    return given && !type_is_object(given->type) ? given : NULL;
}

static void await_holders_in(FillingSearch *search, const Source *source, Span span) {
    Codes codes = graph_codes_in(search->graph, source, span);
    array_each (code, &codes) {
        if (type_is_holder((*code)->type) && (*code)->role != ROLE_CALLEE &&
            code_meaning(search->graph, *code)) {
            array_push(&search->waiting, *code);
        }
    }
}

/* The `n` of `(n)` or `(n, value)`, after the name of a holder's type, of a holder that is made, or of a
 * method that sizes it; else NULL. */
static const Code *length_in(const DeclGraph *graph, const Source *source, Span text) {
    size_t end = lexical_index(source, text.end);
    Spans items = lexical_is(source, end - 1, ")")
                      ? lexical_items(source, lexical_opening(source, end - 1), false)
                      : (Spans){0};
    Codes codes =
        items.count && items.count <= 2 ? graph_codes_in(graph, source, items.items[0]) : (Codes){0};
    const Code *first =
        codes.count && span_equal(codes.items[0]->span, items.items[0]) ? codes.items[0] : NULL;
    array_free(&items);
    return first && (first->type->kind == TYPE_INTEGER || first->type->kind == TYPE_DEPENDENT) ? first : NULL;
}

/* As `make_int2(from, to)` and `{from, to}` do, where that is an `int2`. The code may be NULL. */
static bool makes_short_vector(const Code *code) {
    return code && (code->kind == CODE_LIST || code->kind == CODE_CALL) &&
           pattern_search("\\Au?(char|short|int|long|longlong|float|double)[1-4]\\z", code->type->canonical,
                          NULL);
}

static void add_statement(FillingSearch *search, const Decl *holder, const Code *change, const Code *given) {
    const Code *statement = code_statement(change);
    const Code *site =
        statement && !code_is_compound(statement) && code_is_expression(statement) ? statement : change;
    array_each (known, &search->found.list) {
        if (known->site == site) {
            return;
        }
    }
    bool sizes = lexical_is_only(change->source, code_name_span(change), "resize assign");
    array_push(&search->found.list,
               {holder, site->source, code_expression_span(site), site, stored_by(given),
                sizes ? length_in(search->graph, change->source, code_expression_span(change)) : NULL});
    Filling whole = *array_last(&search->found.list);
    Codes parts = !makes_short_vector(given) ? (Codes){0}
                  : given->kind == CODE_CALL ? given->arguments
                                             : given->children;
    array_each (part, &parts) {
        whole.stored = stored_by(*part);
        array_push(&search->found.list, whole);
    }
    if (!whole.stored && !whole.length) { /* it may copy a range */
        await_holders_in(search, site->source, site->span);
    }
    Codes heads = search->of_sources ? roots_tests_around(search->graph, site) : (Codes){0};
    array_each (head, &heads) {
        if ((*head)->parent->kind == CODE_LOOP) {
            await_holders_in(search, (*head)->source, (*head)->span);
        }
    }
    array_free(&heads);
}

static bool take_holder(FillingSearch *search, const Decl *holder) {
    bool is_new =
        holder && !decls_have(&search->found.holders, holder) && search->found.holders.count < MOST_HOLDERS;
    if (is_new) {
        array_push(&search->found.holders, holder);
    }
    return is_new;
}

static void add_changes(FillingSearch *search, const Decl *holder);

/* The holder, or an element of it, is an argument. */
static void add_handover(FillingSearch *search, const Code *argument) {
    const Code *call = argument->parent;
    size_t index = code_argument_index(argument);
    const Decl *parameter =
        call->target && index < call->target->parameters.count ? call->target->parameters.items[index] : NULL;
    const Type *type = parameter ? parameter->type : NULL;
    if (type &&
        ((type->is_reference && !type->is_const) || (type->kind == TYPE_POINTER && !type->points_to_const)) &&
        !code_runs_on_device(call) && call->kind != CODE_LAUNCH && take_holder(search, parameter)) {
        add_changes(search, parameter);
    }
}

/* As in `std::copy(first, last, std::back_inserter(list));`. */
static bool is_output_of_algorithm(const Code *place) {
    const Code *statement = code_statement(place);
    const Code *iterator = place->role == ROLE_ARGUMENT         ? place->parent
                           : place->parent->role == ROLE_CALLEE ? place->parent->parent
                                                                : NULL;
    if (!statement || statement->kind != CODE_CALL || statement->target || !statement->arguments.count ||
        !iterator ||
        !lexical_is_only(iterator->source, code_name_span(iterator), "begin back_inserter inserter")) {
        return false;
    }
    return lexical_is_only(statement->source, code_name_span(statement),
                           "iota fill fill_n generate generate_n") ||
           (iterator->span.start > statement->arguments.items[0]->span.end && iterator != statement);
}

static bool is_updated(const Code *place) {
    return lexical_is(place->source, lexical_index(place->source, place->span.end),
                      "+= -= *= /= |= &= <<= ++ --") ||
           lexical_is(place->source, lexical_index(place->source, place->span.start) - 1, "++ --");
}

/* The `.x` of an `int2`. */
static bool is_component(const Code *code) {
    return code->kind == CODE_MEMBER && !code->target &&
           lexical_is_only(code->source, code_name_span(code), "x y z w");
}

/* As in `memcpy(list.data(), from, size);` and `std::copy(first, last, list + 8);`. */
static bool is_target_of_copy(const Code *place) {
    const Code *call = code_statement(place);
    if (!call || call->kind != CODE_CALL || call->target || call->arguments.count != 3) {
        return false;
    }
    Span name = code_name_span(call);
    const Code *target = lexical_is_only(call->source, name, "memcpy memmove") ? call->arguments.items[0]
                         : lexical_is_only(call->source, name, "copy copy_n")  ? call->arguments.items[2]
                                                                               : NULL;
    return target && span_contains(target->span, place->span);
}

static void add_change(FillingSearch *search, const Decl *holder, const Code *named) {
    const Code *place = named;
    while (place->parent &&
           (code_container(place->parent) == place || (place != named && is_component(place->parent)))) {
        place = place->parent;
    }
    const Code *around = place->parent;
    if (!around) {
        return;
    }
    size_t after = lexical_index(place->source, place->span.end);
    bool is_first = around->span.start == place->span.start;
    if (around->role == ROLE_CALLEE && lexical_is(place->source, after + 1, putting)) {
        const Codes *arguments = &around->parent->arguments;
        add_statement(search, holder, around->parent, arguments->count ? *array_last(arguments) : NULL);
    } else if (around->role == ROLE_CALLEE && lexical_is(place->source, after + 1, changing)) {
        add_statement(search, holder, around->parent, NULL);
    } else if (place != named && is_first && lexical_is(place->source, after, "=")) {
        add_statement(search, holder, around, *array_last(&around->children));
    } else if ((place != named && is_updated(place)) || is_output_of_algorithm(place) ||
               is_target_of_copy(place)) {
        add_statement(search, holder, around, NULL);
    } else if (place == named && place->role == ROLE_ARGUMENT) {
        add_handover(search, place);
    }
}

static void add_changes(FillingSearch *search, const Decl *holder) {
    array_each (use, &holder->uses) {
        const Code *named = (*use)->code;
        if (named && !(*use)->is_implicit && (named->kind == CODE_NAME || named->kind == CODE_MEMBER) &&
            !code_runs_on_device(named)) {
            add_change(search, holder, named);
        }
    }
}

static void add_list(FillingSearch *search, const Decl *holder, const Source *source, Span text) {
    Codes codes = graph_codes_in(search->graph, source, text);
    size_t before = search->found.list.count;
    array_each (item, &codes) {
        const Code *list = (*item)->parent;
        if (list && list->kind == CODE_LIST && *item == stored_by(*item) &&
            (!strstr(list->type->canonical, "std::pair<") || *item == *array_last(&list->children))) {
            array_push(&search->found.list, {holder, source, text, .stored = *item});
        }
    }
    if (before == search->found.list.count && codes.count) {
        array_push(&search->found.list,
                   {holder, source, text, .length = length_in(search->graph, source, text)});
    }
}

/* A stack tells only the statement of a call. */
static bool is_passed_by(const Definition *definition, const Code *call) {
    return call && definition->argument && code_statement(definition->call) == code_statement(call);
}

/* What it is made with, or copied from. */
static void add_origins(FillingSearch *search, const Decl *holder, const Code *named) {
    TermDefinitions definitions = definitions_of(search->graph, named);
    bool is_call_known = false;
    array_each (definition, &definitions) {
        is_call_known |= is_passed_by(definition, search->call);
    }
    array_each (definition, &definitions) {
        const Code *site = definition->site;
        bool is_assigned = site && site->kind == CODE_CALL && string_equal(site->name, "operator=") &&
                           !code_container(site->children.items[0]);
        Span text = is_assigned ? (*array_last(&site->children))->span : definition->text;
        if ((definition->kind > DEFINED_BY_ARGUMENTS && !is_assigned) ||
            (is_call_known && definition->argument && !is_passed_by(definition, search->call))) {
            continue;
        }
        size_t waiting = search->waiting.count;
        const Code *given = definition->argument ? code_bare(definition->argument) : NULL;
        if (given && given->type->kind == TYPE_POINTER && code_meaning(search->graph, given)) {
            array_push(&search->waiting, given);
        }
        await_holders_in(search, definition->source, text);
        if ((waiting == search->waiting.count && named->type->kind != TYPE_POINTER) ||
            (definition->kind == DEFINED_BY_ARGUMENTS &&
             length_in(search->graph, definition->source, text))) {
            add_list(search, holder, definition->source, text);
        }
    }
    array_free(&definitions);
}

Fillings fillings_of(const DeclGraph *graph, const Code *holder, const Code *call, bool of_sources) {
    FillingSearch search = {.graph = graph, .call = call, .of_sources = of_sources};
    if (holder && holder->kind == CODE_LIST) {
        add_list(&search, holder->owner, holder->source, holder->span);
    } else if (holder) {
        array_push(&search.waiting, holder);
    }
    for (size_t i = 0; i < search.waiting.count; i++) {
        const Code *named = search.waiting.items[i];
        const Decl *decl = code_meaning(graph, named);
        if (take_holder(&search, decl)) {
            if (decl_is_variable(decl)) {
                add_changes(&search, decl);
            }
            add_origins(&search, decl, named);
        }
    }
    array_free(&search.waiting);
    return search.found;
}

void fillings_free(Fillings *fillings) {
    array_free(&fillings->list);
    array_free(&fillings->holders);
}

bool fillings_seem_at(const Source *source, size_t name) {
    size_t at = name + 1;
    while (lexical_is(source, at, "[") && lexical_skip(source, at) > at + 1) {
        at = lexical_skip(source, at);
    }
    return lexical_is(source, at, ". ->")
               ? lexical_is(source, at + 1, putting) || lexical_is(source, at + 1, changing)
               : at > name + 1 && lexical_is(source, at, "= +=");
}
