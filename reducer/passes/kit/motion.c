/* A variable is settled if nothing writes it, and private if it is a local that only its own name reaches.
 * All other memory is shared: any call or assignment may change it. */
#include "passes/kit/motion.h"

#include "passes/kit/meaning.h"
#include "program/lexical.h"

static bool starts_with(const Code *code, const char *spellings) {
    return code && code->kind == CODE_OTHER_EXPRESSION &&
           lexical_is(code->source, lexical_index(code->source, code->span.start), spellings);
}

static bool is_field_access(const Code *code) {
    return code && code->kind == CODE_MEMBER && code->type->kind != TYPE_OTHER && code->children.count &&
           lexical_is(code->source, lexical_index(code->source, code->children.items[0]->span.end), ".");
}

/* From `a` in `a.b.c` to the whole. */
static const Code *with_fields(const Code *code) {
    while (is_field_access(code->parent)) {
        code = code->parent;
    }
    return code;
}

static bool is_assigned(const Code *place) {
    const Code *around = place->parent;
    return around && around->kind != CODE_CALL && around->kind != CODE_LAUNCH &&
           around->kind != CODE_CONSTRUCTION && around->kind != CODE_MACRO && meaning_acts(around) &&
           around->children.items[0] == place;
}

/* Library calls, such as cudaMalloc(&p), are trusted not to keep the address. */
static bool lets_address_escape(const Use *use) {
    if (!use->may_write || !use->code) {
        return use->may_write;
    }
    const Code *code = with_fields(use->code);
    if (is_assigned(code)) {
        return false;
    }
    while (starts_with(code->parent, "& (")) {
        code = code->parent;
    }
    return code->role != ROLE_ARGUMENT || !code->parent || code->parent->target;
}

static bool is_private(const Decl *variable) {
    bool is_own = (variable->kind == DECL_LOCAL || variable->kind == DECL_PARAMETER) &&
                  !variable->type->is_reference && !decl_is(variable, DECL_IS_STATIC | DECL_IS_SHARED);
    array_each (use, &variable->uses) {
        is_own = is_own && !lets_address_escape(*use);
    }
    return is_own;
}

static bool is_shared(const Use *use) {
    const Decl *variable = use->target;
    if (variable->kind == DECL_FIELD) {
        return meaning_is_bare_member(use);
    }
    return decl_is_variable(variable) && variable->type->kind != TYPE_ARRAY && !is_private(variable) &&
           (variable->type->is_reference || decl_is_written_to(variable));
}

static bool gives_address(const Use *use) {
    return use->code && starts_with(with_fields(use->code)->parent, "&");
}

/* With `as_values`, places that are only written or passed on do not count. */
static bool reads_shared(const DeclGraph *graph, const Source *source, Span span, bool as_values) {
    Uses uses = graph_uses_in(graph, source, span);
    array_each (use, &uses) {
        if (is_shared(*use) && !gives_address(*use) && !(as_values && (*use)->may_write)) {
            return true;
        }
    }
    Codes codes = graph_codes_in(graph, source, span);
    array_each (slot, &codes) {
        const Code *code = *slot;
        bool is_indirect =
            starts_with(code, "*") ||
            (code->children.count && code->kind != CODE_LAMBDA &&
             lexical_is(source, lexical_index(source, code->children.items[0]->span.end), "[ ->"));
        if (is_indirect && code->type->kind != TYPE_OTHER && !(as_values && code->is_place)) {
            return true;
        }
    }
    return false;
}

/* The code that may run between a value's old place and its new one. */
typedef struct CodeBetween {
    const DeclGraph *graph;
    const Code *goal;
    Span span;
    bool repeats;        /* the goal is in a loop */
    bool is_conditional; /* it may be skipped */
    bool is_deferred;    /* it is in a lambda */
    bool is_in_macro;
} CodeBetween;

static bool is_skippable(const Code *code) {
    size_t before = lexical_index(code->source, code->span.start) - 1;
    return code->role == ROLE_BRANCH || code->kind == CODE_CATCH || starts_with(code, "sizeof") ||
           (code->role == ROLE_OPERAND && lexical_is(code->source, before, "&& || ? :"));
}

static CodeBetween code_between(const DeclGraph *graph, const Code *goal, uint32_t from) {
    CodeBetween between = {.graph = graph, .goal = goal, .span = {from, goal->span.end}};
    for (const Code *code = goal; code && code->span.start >= from; code = code->parent) {
        /* The operands of one expression run in no fixed order. */
        if (code_is_expression(code) || code->kind == CODE_LOOP) {
            between.span.end = code->span.end;
        }
        between.repeats |= code->kind == CODE_LOOP;
        between.is_conditional |= is_skippable(code) && code->span.start > from;
        between.is_deferred |= code->kind == CODE_LAMBDA && code != goal;
        between.is_in_macro |= code->kind == CODE_MACRO;
    }
    return between;
}

/* What holds the goal waits for its value. */
static bool runs_first(const CodeBetween *between, const Code *code) {
    Span goal = between->goal->span;
    return between->repeats || (!span_contains(code->span, goal) && !span_contains(goal, code->span));
}

static bool assigns_private(const DeclGraph *graph, const Code *code) {
    Uses uses = graph_uses_in(graph, code->source, code->span);
    const Use *first = uses.count ? uses.items[0] : NULL;
    return first && first->code && with_fields(first->code)->parent == code &&
           is_assigned(with_fields(first->code)) && is_private(first->target);
}

static bool changes_shared(const CodeBetween *between) {
    Codes codes = graph_codes_in(between->graph, between->goal->source, between->span);
    array_each (code, &codes) {
        if (meaning_acts(*code) && runs_first(between, *code) && !assigns_private(between->graph, *code)) {
            return true;
        }
    }
    return false;
}

static bool may_leave(const CodeBetween *between) {
    Codes codes = graph_codes_in(between->graph, between->goal->source, between->span);
    array_each (code, &codes) {
        if (((*code)->kind == CODE_RETURN || (*code)->kind == CODE_JUMP) && runs_first(between, *code)) {
            return true;
        }
    }
    return false;
}

static bool is_between(const CodeBetween *between, const Use *use) {
    if (use->source != between->goal->source || !span_contains(between->span, use->span)) {
        return false;
    }
    const Code *place = use->code ? with_fields(use->code) : NULL;
    return !place || runs_first(between, is_assigned(place) ? place->parent : place);
}

/* Whether one of the value and the code between writes a variable that the other names. */
static bool share_variable(const CodeBetween *between, const Source *source, Span value) {
    Uses uses = graph_uses_in(between->graph, source, value);
    bool acts = meaning_has_effects(between->graph, source, value);
    array_each (own, &uses) {
        const Decl *variable = (*own)->target;
        if (!decl_is_variable(variable) || variable->kind == DECL_FIELD ||
            (!acts && (variable->type->kind == TYPE_ARRAY || gives_address(*own)))) {
            continue;
        }
        array_each (other, &variable->uses) {
            if (((*other)->may_write || (acts && (*own)->may_write)) && is_between(between, *other)) {
                return true;
            }
        }
    }
    return false;
}

static bool lets_effects_pass(const CodeBetween *between, const Source *source, Span value) {
    const Code *goal = between->goal;
    return !between->repeats && !between->is_conditional && !between->is_deferred && !may_leave(between) &&
           !changes_shared(between) && !share_variable(between, source, value) &&
           !reads_shared(between->graph, goal->source, (Span){between->span.start, goal->span.start}, true) &&
           !reads_shared(between->graph, goal->source, (Span){goal->span.end, between->span.end}, true);
}

bool motion_may_delay(const DeclGraph *graph, Binding binding, const Code *use) {
    const Source *source = binding.source;
    if (binding.is_reference && meaning_is_path(source, binding.value)) {
        return true;
    }
    bool acts = meaning_has_effects(graph, source, binding.value);
    bool is_constant = !acts && !graph_uses_in(graph, source, binding.value).count;
    if (is_constant || !use) {
        return is_constant;
    }
    CodeBetween between = code_between(graph, use, binding.from);
    if (acts) {
        return !between.is_in_macro && lets_effects_pass(&between, source, binding.value);
    }
    bool is_lambda = source->text[binding.value.start] == '[';
    return (is_lambda || !between.is_deferred) && !share_variable(&between, source, binding.value) &&
           !(reads_shared(graph, source, binding.value, false) && changes_shared(&between));
}

bool motion_may_hoist(const DeclGraph *graph, const Code *code) {
    const Code *statement = code_statement(code);
    if (!statement || statement->role != ROLE_STATEMENT) {
        return false;
    }
    CodeBetween between = code_between(graph, code, statement->span.start);
    between.span.end = code->span.end;
    return lets_effects_pass(&between, code->source, code->span);
}
