#include "passes/opening/chain_trim.h"

#include "analysis/graph/liveness.h"
#include "program/lexical.h"

typedef struct Slicer {
    Cut *cut;
    const CallPath *chain;
    const Decl *function;
    Map words; /* of the function's text that stays, from here on */
} Slicer;

static bool holds_lead(const CallPath *chain, const Code *code) {
    array_each (site, chain) {
        if (site->code && site->code->source == code->source && span_contains(code->span, site->code->span)) {
            return true;
        }
    }
    return false;
}

static void note_words(Slicer *slicer, const Code *code) {
    const Source *source = code->source;
    for (size_t at = lexical_index(source, code->span.start); at < lexical_index(source, code->span.end);
         at++) {
        if (!cut_has_removed(slicer->cut, source, lexical_span(source, at, at + 1))) {
            map_put(&slicer->words, lexical_text(source, at, &slicer->cut->arena), NULL);
        }
    }
}

/* By names and not by uses: clang resolves little in a statement that it rejects too. */
static bool declares_needed(Slicer *slicer, const Code *statement) {
    const Source *source = statement->source;
    size_t first = lexical_index(source, statement->span.start);
    bool is_needed = lexical_is(source, first, "using") && !lexical_has(source, statement->span, "=");
    for (size_t at = first; !is_needed && at < lexical_index(source, statement->span.end); at++) {
        Span token = lexical_span(source, at, at + 1);
        const Decl *decl = graph_decl_at(slicer->cut->context->graph, source, token);
        is_needed = decl && (span_equal(decl->name_span, token) || decl_is(decl, DECL_FROM_MACRO)) &&
                    span_contains(statement->span, decl->whole) && decl->kind != DECL_PARAMETER &&
                    map_has(&slicer->words, decl->name);
    }
    return is_needed && (statement->kind == CODE_DECLARATION || statement->kind == CODE_MACRO);
}

/* False if it must stay, as what gives a function or a lambda its result. */
static bool drop_statement(Slicer *slicer, const Code *statement) {
    const Code *block = statement->parent;
    if (statement->kind == CODE_LABEL) {
        return false;
    }
    if (statement->kind != CODE_RETURN || block->role != ROLE_BODY) {
        cut_delete(slicer->cut, statement->source, statement->span);
        return true;
    }
    const char *plain =
        block == slicer->function->body_code ? cut_default_return(slicer->cut, slicer->function) : NULL;
    if (plain) {
        cut_replace(slicer->cut, statement->source, statement->span, *plain ? plain : NULL);
    }
    return plain != NULL;
}

/* From the last statement to the first, so that a name is needed before its declaration is met. */
static void slice(Slicer *slicer, const Code *code) {
    for (size_t i = code->children.count; i-- > 0;) {
        const Code *child = code->children.items[i];
        bool leads_on = holds_lead(slicer->chain, child);
        if (leads_on) {
            slice(slicer, child);
        } else if (child->role == ROLE_BRANCH && code->kind == CODE_IF) {
            cut_replace(slicer->cut, child->source, child->span, "{}");
        }
        if (leads_on || code->kind != CODE_BLOCK || declares_needed(slicer, child) ||
            !drop_statement(slicer, child)) {
            note_words(slicer, child);
        }
    }
}

/* In a template, clang may not know yet what is called. */
static bool calls(const Code *code, const Decl *callee) {
    return (code->kind == CODE_CALL || code->kind == CODE_LAUNCH) && code->children.count &&
           code->children.items[0]->role == ROLE_CALLEE &&
           lexical_has(code->source, code->children.items[0]->span, callee->name);
}

static bool names_template_parameter(const DeclGraph *graph, const Decl *parameter) {
    Uses uses = graph_uses_in(graph, parameter->source, parameter->whole);
    array_each (use, &uses) {
        if ((*use)->target->kind == DECL_TEMPLATE_PARAMETER) {
            return true;
        }
    }
    return false;
}

bool chain_is_cause(const Cut *cut, const Code *code) {
    const PassInput *input = cut->context->input;
    return analysis_is_guarded(input->analysis, input->failure, code->source, code->span);
}

/* A number or a pointer of a fixed type has no part in what is instantiated. */
static void blank_arguments(Cut *cut, const CallPath *chain, const Code *call, const Decl *callee) {
    array_each (size, &call->configuration) {
        cut_replace(cut, call->source, (*size)->span, code_default(*size) ? code_default(*size) : "1");
    }
    for (size_t i = 0; i < call->arguments.count && i < callee->parameters.count; i++) {
        const Type *type = callee->parameters.items[i]->type;
        const Code *argument = call->arguments.items[i];
        bool is_fixed = (type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT) ||
                        (type->kind == TYPE_POINTER &&
                         !names_template_parameter(cut->context->graph, callee->parameters.items[i]));
        if (is_fixed && !type->is_reference && !holds_lead(chain, argument) &&
            !chain_is_cause(cut, argument)) {
            cut_replace(cut, call->source, argument->span, "0");
        }
    }
}

void chain_blank_calls(Cut *cut, const CallPath *chain) {
    for (size_t i = 1; i < chain->count; i++) {
        const Code *statement = chain->items[i].code ? code_statement(chain->items[i].code) : NULL;
        const Decl *callee = chain->items[i - 1].owner;
        Codes codes =
            statement ? graph_codes_in(cut->context->graph, statement->source, statement->span) : (Codes){0};
        array_each (code, &codes) {
            if (decl_is_function(callee) && calls(*code, callee)) {
                blank_arguments(cut, chain, *code, callee);
            }
        }
    }
}

static bool is_on_chain(const CallPath *chain, const Decl *function, bool *is_whole) {
    bool is_on = false;
    array_each (site, chain) {
        is_on |= site->owner == function;
        *is_whole |= site->owner == function && !site->code;
    }
    return is_on;
}

/* What the compiler evaluates, or deduces a type from, needs its body. */
static bool has_idle_body(const Failure *failure, const Decl *function) {
    Span head = {function->whole.start, function->body.start};
    bool is_compiled_in =
        failure->kernel && decl_is(function, DECL_IS_DEVICE) && !decl_is(function, DECL_IS_KERNEL);
    return !is_compiled_in && !lexical_has(function->source, head, "constexpr consteval") &&
           (!lexical_has(function->source, function->type_span, "auto") ||
            lexical_has(function->source, head, "->"));
}

void chain_cut_functions(Cut *cut, const CallPath *chain, unsigned cuts) {
    array_each (slot, &cut->context->graph->decls) {
        const Decl *function = *slot;
        bool is_whole = false;
        if (!decl_is_function(function) || !function->body_code || decl_item(function) != function ||
            decl_is(function, DECL_FROM_MACRO)) {
            continue;
        }
        if (!is_on_chain(chain, function, &is_whole)) {
            if ((cuts & CUT_BYSTANDERS) && has_idle_body(cut->context->input->failure, function)) {
                cut_body(cut, function);
            }
        } else if ((cuts & CUT_STATEMENTS) && !is_whole) {
            Slicer slicer = {.cut = cut, .chain = chain, .function = function};
            slice(&slicer, function->body_code);
            map_free(&slicer.words, NULL);
        }
    }
}

void chain_touch_shared(Cut *cut, CallPath *chain) {
    const Decl *kernel = chain->count ? chain->items[0].owner : NULL;
    size_t count = chain->count;
    for (size_t i = 0; kernel && i < kernel->children.count; i++) {
        const Decl *variable = kernel->children.items[i];
        const Code *code =
            decl_is(variable, DECL_IS_SHARED)
                ? code_statement(graph_code_at(cut->context->graph, variable->source, variable->name_span))
                : NULL;
        if (code) {
            cut_replace(cut, code->source, (Span){code->span.end, code->span.end},
                        arena_format(&cut->arena, "\n*(volatile char *)&%s = 0;", variable->name));
            array_insert(chain, 1, (CallSite){kernel, code});
        }
    }
    if (chain->count > count) {
        array_remove(chain, 0);
    } else {
        chain->count = 0;
    }
}
