#include "analysis/cause/terms.h"

#include "analysis/graph/formulas.h"
#include "base/pattern.h"
#include "program/lexical.h"

static size_t first_token(const Code *code) {
    return lexical_index(code->source, code->span.start);
}

static bool is_unary(const Code *code, const char *spellings) {
    return code->kind == CODE_OTHER_EXPRESSION && code->children.count == 1 &&
           code->children.items[0]->span.start > code->span.start &&
           lexical_is(code->source, first_token(code), spellings);
}

const Code *code_bare(const Code *code) {
    while (is_unary(code, "( static_cast reinterpret_cast const_cast")) {
        code = code->children.items[0];
    }
    return code;
}

Span code_expression_span(const Code *code) {
    size_t first = first_token(code), end = lexical_index(code->source, code->span.end);
    return lexical_is(code->source, end - 1, ";") ? lexical_span(code->source, first, end - 1) : code->span;
}

const Code *code_addressed(const Code *code) {
    code = code_bare(code);
    return is_unary(code, "&") ? code_bare(code->children.items[0]) : NULL;
}

const Code *use_uploaded_number(const Use *symbol) {
    const Code *call = symbol->code ? symbol->code->parent : NULL;
    if (!call || !call->name || !string_starts(call->name, "cudaMemcpyToSymbol") ||
        call->arguments.count < 3 ||
        !lexical_is(call->source, lexical_index(call->source, call->arguments.items[2]->span.start),
                    "sizeof")) {
        return NULL;
    }
    const Code *number = code_addressed(call->arguments.items[1]);
    return number && type_is_number(number->type) &&
                   string_equal(number->type->canonical, symbol->target->type->canonical)
               ? number
               : NULL;
}

const Code *code_container(const Code *code) {
    if (is_unary(code, "*")) {
        return code_bare(code->children.items[0]);
    }
    const Code *first = code->children.count == 2 ? code->children.items[0] : NULL;
    bool is_subscript = first && first->span.start == code->span.start &&
                        lexical_is(code->source, lexical_index(code->source, first->span.end), "[");
    /* The project's own operator may work a pointer out, and hold no element. */
    bool computes = code->target && code->type->kind == TYPE_POINTER && !code->target->type->is_reference;
    return is_subscript && !computes ? code_bare(first) : NULL;
}

static const Code *callee_of(const Code *call) {
    const Code *first = call->kind == CODE_CALL && call->children.count ? call->children.items[0] : NULL;
    return first && first->role == ROLE_CALLEE ? first : NULL;
}

Span code_name_span(const Code *code) {
    const Code *named = code->kind == CODE_CALL ? callee_of(code) : code;
    if (!named || (named->kind != CODE_NAME && named->kind != CODE_MEMBER)) {
        return (Span){0};
    }
    size_t last = lexical_index(named->source, code_expression_span(named).end) - 1;
    if (lexical_is(named->source, last, "> >>")) {
        for (last = first_token(named); lexical_span(named->source, last, last + 1).end < named->span.end &&
                                        !lexical_is(named->source, last + 1, "<");) {
            last++;
        }
    }
    return lexical_is_kind(named->source, last, TOKEN_WORD) ? lexical_span(named->source, last, last + 1)
                                                            : (Span){0};
}

const Decl *code_meaning(const DeclGraph *graph, const Code *code) {
    Uses uses =
        code->target || code->name ? (Uses){0} : graph_uses_in(graph, code->source, code_name_span(code));
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (code->kind == CODE_CALL ? decl_is_function(target) : target->kind == DECL_FIELD) {
            return target;
        }
    }
    return code->target;
}

const Code *decl_lambda(const DeclGraph *graph, const Decl *local) {
    Codes codes = local && local->kind == DECL_LOCAL
                      ? graph_codes_in(graph, local->source, local->initializer)
                      : (Codes){0};
    return codes.count && codes.items[0]->kind == CODE_LAMBDA ? codes.items[0] : NULL;
}

bool decl_walks_range(const Decl *local) {
    return local && local->kind == DECL_LOCAL &&
           lexical_is(local->source, lexical_index(local->source, local->whole.end), ":");
}

bool code_is_cuda_call(const Code *code) {
    if (!code || code->kind != CODE_CALL || code->target) {
        return false;
    }
    char *name = code->name ? string_copy(code->name) : source_slice(code->source, code->span);
    bool is_cuda = name_is_of_cuda(name) && pattern_search("\\A\\w+(\\z|\\s*\\()", name, NULL) &&
                   !string_starts(name, "cudaCreateChannelDesc");
    free(name);
    return is_cuda;
}

bool word_forwards(const Source *source, size_t at) {
    return lexical_is(source, at,
                      "make_unique make_shared make_optional make_any emplace emplace_back emplace_front "
                      "allocate_shared construct_at construct try_emplace emplace_after");
}

bool code_forwards(const Code *code) {
    Span name = code && code->kind == CODE_CALL && !code->target ? code_name_span(code) : (Span){0};
    return !span_is_empty(name) && word_forwards(code->source, lexical_index(code->source, name.start));
}

bool code_only_copies(const Code *call) {
    return code_forwards(call) ||
           (!call->target && pattern_search("\\Astd::(pair|tuple)<[^&]*\\z", call->type->canonical, NULL)) ||
           lexical_is_only(call->source, code_name_span(call), "insert insert_or_assign format");
}

bool code_is_kernel_argument(const Code *code) {
    return code->role == ROLE_ARGUMENT && code->parent && code->parent->arguments.items[0] == code &&
           lexical_is_only(code->source, code_name_span(code->parent), "cudaFuncSetAttribute");
}

size_t code_argument_index(const Code *argument) {
    size_t index = 0;
    while (index < argument->parent->arguments.count &&
           argument->parent->arguments.items[index] != argument) {
        index++;
    }
    return index;
}

/* In a template, only the parameter tells. */
static bool is_bound_by_reference(const Code *argument) {
    const Code *call = argument->parent;
    if (call->type->kind != TYPE_DEPENDENT) {
        return call->name && !(code_only_copies(call) && type_is_scalar(argument->type));
    }
    size_t index = code_argument_index(argument);
    const Type *type = call->target && index < call->target->parameters.count
                           ? call->target->parameters.items[index]->type
                           : NULL;
    return type && type->is_reference && !type->is_const;
}

bool code_is_written(const Code *code) {
    const Code *around = code->parent;
    if (!around || !code->is_place) {
        return false;
    }
    return around->kind == CODE_ASSIGNMENT ? around->children.items[0] == code
           : around->children.count == 1
               ? code_addressed(around) || lexical_has(around->source, around->span, "++ --")
               : code->role == ROLE_ARGUMENT && is_bound_by_reference(code);
}

bool code_is_updated(const Code *code) {
    const Code *update = code->parent;
    return update && update->kind == CODE_ASSIGNMENT && code_is_statement(update) &&
           update->children.items[0] == code &&
           !lexical_is(code->source, lexical_index(code->source, code->span.end), "=") &&
           !lexical_has(code->source, code->span, "++ -- (");
}

static bool is_sum(const Code *code) {
    return code->kind == CODE_OTHER_EXPRESSION && code->children.count == 2 &&
           lexical_is(code->source, lexical_index(code->source, code->children.items[0]->span.end), "+");
}

bool code_offsets_pointer(const Code *code) {
    const Code *element = code->type->kind == TYPE_POINTER ? code_addressed(code) : NULL;
    return code->type->kind == TYPE_POINTER &&
           (is_sum(code_bare(code)) || (element && code_container(element))) &&
           !(code->parent && code->parent->type->kind == TYPE_POINTER &&
             (is_sum(code->parent) || code_bare(code->parent) == code_bare(code)));
}

/* What an element or a field is part of, also through a cast, as in `((float4 *)&cells[0])[1]`; else NULL. */
static const Code *whole_of(const Code *part) {
    bool is_part = part->children.count && (code_container(part) || part->kind == CODE_MEMBER);
    const Code *whole = is_part ? code_bare(part->children.items[0]) : NULL;
    return !whole || whole->type->kind != TYPE_POINTER ? whole : code_addressed(whole);
}

const Decl *code_local_set_by(const Decl *function, const Code *leaf) {
    bool assigns =
        leaf->kind == CODE_ASSIGNMENT || (leaf->kind == CODE_CALL && string_equal(leaf->name, "operator="));
    const Code *target = assigns && leaf->children.count ? code_bare(leaf->children.items[0]) : NULL;
    while (target && whole_of(target)) {
        target = whole_of(target);
    }
    const Decl *found = NULL;
    array_each (local, &function->children) {
        bool is_set = target ? target->kind == CODE_NAME && target->target == *local
                             : leaf->kind == CODE_DECLARATION && span_contains(leaf->span, (*local)->whole);
        found = is_set && (*local)->kind == DECL_LOCAL ? *local : found;
    }
    return found;
}

/* libclang tells no attribute of a lambda. Only `__device__`, or a macro with it, is a word before the
 * parameters; such a macro may hold the captures too. */
static bool is_lambda_for_device(const Code *code) {
    if (code->kind != CODE_LAMBDA) {
        return false;
    }
    const Source *source = code->source;
    size_t at = first_token(code);
    at = lexical_is(source, at, "[") ? lexical_skip(source, at) : at;
    at += lexical_is(source, at, "__host__");
    return lexical_is_word(source, at) && !lexical_is(source, at, "mutable noexcept constexpr __attribute__");
}

bool code_is_in_device_lambda(const Code *code) {
    for (; code->parent; code = code->parent) {
        if (code->role == ROLE_BODY && is_lambda_for_device(code->parent)) {
            return true;
        }
    }
    return false;
}

bool code_runs_on_device(const Code *code) {
    const Decl *function = decl_function(code->owner);
    return (function && decl_is(function, DECL_IS_KERNEL | DECL_IS_DEVICE) &&
            !decl_is(function, DECL_IS_HOST)) ||
           code_is_in_device_lambda(code);
}

bool code_may_be_watched_on_device(const Code *code) {
    const Decl *function = decl_function(code->owner);
    return function &&
           (decl_is(function, DECL_IS_KERNEL | DECL_IS_DEVICE) || code_is_in_device_lambda(code)) &&
           span_contains(function->body, code->span) &&
           !lexical_has(function->source, (Span){function->whole.start, function->body.start}, "constexpr");
}

size_t code_operator(const Code *code) {
    if ((code->kind != CODE_OTHER_EXPRESSION && code->kind != CODE_ASSIGNMENT) || code->children.count != 2) {
        return SIZE_MAX;
    }
    size_t at = lexical_index(code->source, code->children.items[0]->span.end);
    return at + 1 == lexical_index(code->source, code->children.items[1]->span.start) ? at : SIZE_MAX;
}

bool code_has_operator(const Code *code, const char *spellings) {
    return code && lexical_is(code->source, code_operator(code), spellings);
}

static bool may_store(const Code *code) {
    bool may = code->kind == CODE_ASSIGNMENT || code_addressed(code) ||
               (code->role == ROLE_ARGUMENT && code->type->kind == TYPE_POINTER) ||
               lexical_has(code->source, code->span, "= ++ --");
    array_each (child, &code->children) {
        may = may || may_store(*child);
    }
    return may;
}

const Code *code_idly_stored(const Code *failing, const Failure *failure) {
    bool is_store = failing && failing->children.count == 2 && code_runs_on_device(failing) &&
                    (failing->kind == CODE_ASSIGNMENT ||
                     lexical_is(failing->source,
                                lexical_index(failing->source, failing->children.items[0]->span.end), "="));
    return is_store && !may_store(failing->children.items[1]) &&
                   pattern_search("^Invalid \\S+ write", failure_access(failure), NULL)
               ? failing->children.items[1]
               : NULL;
}

bool type_is_scalar(const Type *type) {
    return type_is_number(type) || type->kind == TYPE_POINTER;
}

bool type_is_object(const Type *type) {
    return type->kind == TYPE_CLASS || type->kind == TYPE_ARRAY;
}

static bool is_device_variable(const Decl *decl) {
    return decl && decl->kind == DECL_GLOBAL && decl_is(decl, DECL_IS_DEVICE | DECL_IS_SHARED);
}

bool term_is_output(const Code *argument) {
    const Code *call = argument->parent;
    if (argument->role != ROLE_ARGUMENT || !code_is_cuda_call(call) || argument->converted->points_to_const) {
        return false;
    }
    const Code *place = code_addressed(argument);
    bool creates = call->name && pattern_search("Malloc|Alloc|Create|^cufftPlan", call->name, NULL);
    if (place) { /* elsewhere, `&a[i]` is a pointer that is given */
        return (creates || !code_container(place)) && !type_is_object(place->type) &&
               !is_device_variable(place->target) && !(place->target && decl_is_function(place->target));
    }
    return creates && argument == call->arguments.items[0] && argument->type->kind != TYPE_INTEGER;
}

/* As `points[i]` is, and the `point` of `for (float3 point : points)`. */
static bool is_element_on_host(const Code *code) {
    return !code_runs_on_device(code) &&
           (code_container(code) || (code->kind == CODE_NAME && decl_walks_range(code->target)));
}

/* CUDA's own structs, such as dim3 and cudaDeviceProp, are set by plain statements that can be repeated. */
static bool is_part_of_plain_struct(const Code *member) {
    const Code *base = member->children.count ? code_bare(member->children.items[0]) : NULL;
    if (!base || member->kind != CODE_MEMBER || member->target || base->type->kind != TYPE_CLASS ||
        (is_element_on_host(base) && type_is_number(member->type))) {
        return false;
    }
    return pattern_search("^(dim3|cuda|CU|u?(char|short|int|long|float|double)[1-4]$)", base->type->canonical,
                          NULL) ||
           (base->kind == CODE_MEMBER && is_part_of_plain_struct(base)) ||
           (base->kind == CODE_NAME && !base->target);
}

/* min(), ceil(), malloc() and the like: the result depends on nothing but numbers. */
static bool is_function_of_numbers(const Code *call) {
    const Code *callee = callee_of(call);
    bool is_plain = callee && callee->kind != CODE_MEMBER && call->arguments.count > 0;
    array_each (argument, &call->arguments) {
        is_plain &= type_is_number((*argument)->type) || (*argument)->type->kind == TYPE_DEPENDENT;
    }
    return is_plain;
}

bool code_only_takes_what_is_read(const DeclGraph *graph, const Code *call) {
    bool reads = false;
    array_each (argument, &call->arguments) {
        Codes parts = graph_codes_in(graph, call->source, (*argument)->span);
        array_each (part, &parts) {
            reads |= code_container(*part) && !code_addressed((*part)->parent);
        }
    }
    for (const Code *around = call->parent; around && code_is_expression(around); around = around->parent) {
        reads &= !code_container(around) && around->kind != CODE_MEMBER;
    }
    return reads;
}

static bool is_call_a_term(const DeclGraph *graph, const Code *call, bool crashed) {
    if (call->type->kind == TYPE_VOID || code_is_cuda_call(call)) {
        return false;
    }
    if (crashed && code_runs_on_device(call) && code_only_takes_what_is_read(graph, call)) {
        return false;
    }
    if (code_meaning(graph, call)) {
        return !code_is_statement(call) && !decl_is_formula(graph, call->target);
    }
    /* `numeric_limits<T>::min()` depends on nothing but the type, as does `make<T>()` in a template. */
    bool is_of_type = (call->constant || !call->name || call->type->kind == TYPE_DEPENDENT) &&
                      callee_of(call) && callee_of(call)->kind != CODE_MEMBER && !call->arguments.count;
    return !crashed && !type_is_object(call->type) && !is_function_of_numbers(call) && !is_of_type &&
           !code_is_statement(call);
}

static bool is_term(const DeclGraph *graph, const Code *code, bool crashed) {
    switch (code->kind) {
    case CODE_NAME:
        return code->target && decl_is_variable(code->target) && !is_device_variable(code->target);
    case CODE_MEMBER: {
        const Decl *member = code_meaning(graph, code);
        size_t name = lexical_index(code->source, code_name_span(code).start);
        bool may_fault = crashed && lexical_is(code->source, name - 1, "->") &&
                         !lexical_is(code->source, name - 2, "this");
        return !may_fault && !is_part_of_plain_struct(code) &&
               (member ? decl_is_variable(member) : code->role != ROLE_CALLEE);
    }
    case CODE_CALL:
        return is_call_a_term(graph, code, crashed);
    default:
        return !crashed && code_container(code) && !is_part_of_plain_struct(code_container(code)) &&
               !(code->parent && code_addressed(code->parent) == code);
    }
}

static void add(const DeclGraph *graph, const Code *code, bool crashed, Codes *terms) {
    if (code->kind == CODE_LAMBDA || is_unary(code, "sizeof alignof") || code_is_kernel_argument(code)) {
        return;
    }
    if (term_is_output(code) || is_term(graph, code, crashed)) {
        array_push(terms, code);
        return;
    }
    array_each (child, &code->children) {
        add(graph, *child, crashed, terms);
    }
}

void terms_add(const DeclGraph *graph, const Source *source, Span span, bool crashed, Codes *terms) {
    Codes codes = graph_codes_in(graph, source, span);
    uint32_t done = span.start;
    array_each (code, &codes) {
        Span own = code_expression_span(*code);
        if (own.start >= done && own.end <= span.end) {
            add(graph, *code, crashed, terms);
            done = own.end;
        }
    }
}

void terms_add_numbers(const DeclGraph *graph, const Source *source, Span span, Codes *terms) {
    Codes codes = graph_codes_in(graph, source, span);
    array_each (slot, &codes) {
        const Code *code = *slot;
        if ((code->kind == CODE_NAME || code->kind == CODE_MEMBER) && type_is_number(code->type) &&
            !code->constant && !code_is_written(code) && !code_runs_on_device(code) &&
            is_term(graph, code, false)) {
            array_push(terms, code);
        }
    }
}

const Code *term_receiver(const Code *term) {
    const Code *member = term->kind == CODE_CALL && term->children.count ? term->children.items[0] : term;
    const Code *object =
        member->kind == CODE_MEMBER && member->children.count ? member->children.items[0] : NULL;
    return object && object->type->kind == TYPE_CLASS ? object : term;
}

const Code *term_next_pointer(const Code *term) {
    for (const Code *around; (around = term->parent); term = around) {
        bool is_read_from = around->kind == CODE_MEMBER || code_container(around) == code_bare(term);
        if (!is_read_from && code_bare(around) != code_bare(term)) {
            return NULL;
        }
        if (is_read_from && around->type->kind == TYPE_POINTER) {
            return code_is_written(around) ? NULL : around;
        }
    }
    return NULL;
}

bool terms_hold(const Codes *terms, Span span) {
    array_each (term, terms) {
        if (span_contains((*term)->span, span)) {
            return true;
        }
    }
    return false;
}

bool terms_are_computed_with(const Source *source, Span span, const Codes *terms) {
    for (size_t at = lexical_index(source, span.start); terms->count && at < lexical_index(source, span.end);
         at++) {
        bool ends_type = lexical_is(source, at + 1, ") >");
        if (lexical_is(source, at, "+ - * / % << >> | ^ ? ~ += -= *= /= %= <<= >>= &= |=") && !ends_type &&
            !terms_hold(terms, lexical_span(source, at, at + 1))) {
            return true;
        }
    }
    return false;
}
